from diffusion_lessons.exercises import Exercise

exercise = Exercise(
    title="Reading an ablation",
    kind="Explain",
    minutes=15,
    statement=r"""
    Suppose that four U-Nets are trained for 300 steps on images 28 pixels wide. Without attention,
    their receptive field is 60 pixels wide. All are scored on the same 500 held-out images, times
    and noises. The last column is the standard error, over those images, of the difference from the
    first row.

    | Network | Training seed | Held-out loss | Standard error |
    |---|--:|--:|--:|
    | full | 0 | 0.150 | |
    | full | 1 | 0.156 | 0.001 |
    | no attention | 0 | 0.154 | 0.001 |
    | no skip | 0 | 0.190 | 0.002 |

    A report says: "Removing attention costs four standard errors, so attention helps. But it helps
    little, so we shall leave it out of our model of images 256 pixels wide."

    1. Judge the first sentence. What does the standard error measure, and what does it leave out?
    2. What can be said about the skip?
    3. Judge the second sentence.
    4. You can afford ten more runs of this size. How would you spend them to test the first
       sentence, and what would you compute?
    """,
    hint="""
    Apply the report's reasoning to the second row. Then ask which pairs of pixels the convolutions
    alone can link, at each size of image.
    """,
    explanation=r"""
    1. The standard error says how the difference between these two *sets of weights* would vary
       with other test images and noise. It does show that one of them is better. But the claim is
       about two *designs*, and training is random too. Changing only the seed moves the loss by
       0.006, or six standard errors, which is more than the 0.004 put down to attention. By the
       report's logic, the full network would be worse than itself.
    2. Removing the skip costs 0.040, nearly seven times the difference between the seeds. That is
       probably real, although one pair of seeds is a rough measure of luck, and it speaks only of
       this loss after 300 steps.
    3. A field 60 wide reaches about 30 pixels each way. At a width of 28 the convolutions already
       link every pair of pixels, so attention has no gap to fill. At 256 they leave most pairs
       unlinked, unless the U gains levels. The experiment was run where attention is least needed,
       and it was short, so it says little about the large model.
    4. Train both designs with five new seeds each, and score all on the same examination. Take the
       difference in loss for each seed, and report the mean of these with its standard error *over
       seeds*. More test images would only shrink the error that is already the smaller one.
    """,
    rubric=[
        "Says that the standard error covers the examination and not the luck of training, and "
        "rejects the first sentence because the seed alone moves the loss more (0.006 to 0.004).",
        "Finds the skip's cost (0.040) credible by comparing it with the difference between seeds, "
        "and not with its standard error alone.",
        "Rejects the second sentence because the receptive field covers an image 28 wide but not "
        "one 256 wide.",
        "Spends the runs on several seeds of both designs, and compares the mean difference with "
        "its standard error over seeds.",
    ],
)
