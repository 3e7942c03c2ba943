from .draws import Cases as Cases
from .draws import Draw as Draw
from .exercise import Exercise as Exercise
from .exercise import Mistake as Mistake
