import torch
from torch import Tensor
from torch.nn.functional import pad

import diffusion_lessons as dl
from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def nearest_when_moved(images: Tensor, known: Tensor, reach: int) -> Tensor:
    """For each image, the least distance from any of its versions to any known image."""
    ### BEGIN SOLUTION
    height, width = images.shape[2:]
    distances = []
    for version in (images, images.flip(3)):
        framed = pad(version, (reach, reach, reach, reach))
        for top in range(2 * reach + 1):
            for left in range(2 * reach + 1):
                moved = framed[:, :, top : top + height, left : left + width]
                distances.append(dl.nearest_images(moved, known)[0][:, 0])
    return torch.stack(distances).amin(dim=0)
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    known = draw.integers(0, 255, 2, 1, 1, 3).byte()
    yield draw.integers(0, 255, 1, 1, 1, 3).byte(), known, 0
    for channels, reach in ((1, 1), (3, 2)):
        known = draw.integers(0, 235, 3, channels, 9, 10)
        # Rough copies, moved as far as is allowed in several directions, and then further.
        moves = ((0, 0), (reach, reach), (-reach, -reach), (reach, -1), (0, reach + 1))
        copies = torch.stack([known[i % 3].roll(move, (1, 2)) for i, move in enumerate(moves)])
        images = torch.cat([copies, copies[:2].flip(3), copies[:1].flip(2)])
        yield (images + draw.integers(0, 20, *images.shape)).byte(), known.byte(), reach


exercise = Exercise(
    title="Catching a moved copy",
    kind="Implement",
    minutes=25,
    statement=r"""
    A copy that is moved by one pixel passes the chapter's test as new. Write a better test. The
    *versions* of an image are the image and its left-right mirror, each moved by every whole number
    of pixels from `-reach` to `reach` down and, independently, across. Pixels that leave the frame
    are lost, and the gap is filled with 0.

    `images` and `known` are uint8 tensors of shapes `(N, C, H, W)` and `(M, C, H, W)`. For each of
    the `N` images, return the least distance between any of its versions and any known image, in a
    tensor of shape `(N,)`. A distance is the root mean square difference of the pixel values. You
    may call `dl.nearest_images(images, known)`, whose first result holds the least distances for
    unmoved images, in the shape `(N, 1)`.

    With `reach=2`, search the first 500 images of `dl.load_images()` for the first 100 of
    `dl.load_images(split="test")`, which are not copies. What happens to their distances, and what
    must you therefore do to the threshold for a near copy?
    """,
    hint="""
    Put a black frame round the images once, with `pad`. What does a window of the original size
    show as it slides over that?
    """,
    explanation=r"""
    A frame `reach` pixels wide turns each move into a crop, with the black fill already in place.
    `roll` would bring the lost pixels back on the other side. We search with each version in turn
    and keep each image's least distance. If you compute the distances yourself, convert to floats
    first: in uint8, $3 - 5$ is 254.

    With `reach=2` there are $2 \times 5 \times 5 = 50$ versions. A moved or mirrored copy is now at
    distance 0, unless the move pushed part of the garment out of the frame. But innocent images get
    50 tries as well, and the least of more tries can only be smaller. The median distance of the
    test images falls from 44.0 to 41.4 grey levels.

    So a distance means something only beside that of real images under the *same* search. Measure
    the spacing of the training images again with the new function, leaving each image out of its
    own search, and take the threshold from that. The test is still blind to any change that we did
    not think of, such as a copy that is dimmer or a little larger.
    """,
    solution=nearest_when_moved,
    inputs=inputs,
    tolerance=1e-3,
    mistakes=[
        Mistake(
            "pixels wrap round",
            "The pixels that leave on one side come back on the other, as with roll. The gap "
            "should be black.",
            {
                "framed[:, :, top : top + height, left : left + width]": (
                    "version.roll((top - reach, left - reach), (2, 3))"
                )
            },
        ),
        Mistake(
            "index off by one",
            "The longest move in one direction is never tried. Count the moves from -reach to "
            "reach, both included.",
            {
                "top in range(2 * reach + 1)": "top in range(2 * reach)",
                "left in range(2 * reach + 1)": "left in range(2 * reach)",
            },
        ),
        Mistake(
            "no mirror",
            "The moves are right, but a mirrored copy still passes as new.",
            {"(images, images.flip(3))": "(images,)"},
        ),
        Mistake(
            "upside down for mirror",
            "This turns the images upside down. Left to right is the last axis.",
            {"flip(3)": "flip(2)"},
        ),
        Mistake(
            "no diagonal moves",
            "This moves an image down or across, but never both at once.",
            {"):\n            moved": ") if top == reach else [reach]:\n            moved"},
        ),
        Mistake(
            "mirror not moved",
            "The mirror is tried only where it stands. A copy can be both mirrored and moved.",
            {"    framed = ": "    reach *= version is images\n    framed = "},
        ),
        Mistake(
            "uint8 arithmetic",
            "The pixels are subtracted as uint8, where a negative difference wraps round to a "
            "large one. Convert them first.",
            {
                "dl.nearest_images(moved, known)[0][:, 0]": (
                    "(moved[:, None] - known).double().square().mean((2, 3, 4)).sqrt().amin(1)"
                )
            },
        ),
    ],
)
