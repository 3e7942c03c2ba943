from diffusion_lessons.exercises import Exercise

exercise = Exercise(
    title="A fine likelihood and useless samples",
    kind="Explain",
    minutes=25,
    statement=r"""
    Let $p$ be a good model of grey $28 \times 28$ images with ten classes. Make a second model
    $p'$, which draws from $p$ one time in a hundred, and otherwise makes every pixel uniformly
    random.

    1. Show that $-\log p'(\mathbf{x}_0) \le -\log p(\mathbf{x}_0) + \log 100$ for every image.
    2. At most how many bits per dimension does $p'$ lose? Compare that with 0.1, a typical standard
       error from 100 test images. What happens for larger images?
    3. Say what the Fréchet distance, class agreement and the search for copies would each report
       for $p'$, and why.
    4. Now describe a model with the opposite fault: flawless samples and a dreadful likelihood on
       test images. What do the two models together tell you about reporting results?
    """,
    hint=r"""
    Write $p'(\mathbf{x}_0)$ as a sum of two terms, neither of them negative. Think of the result as
    a code, too: what must the sender add to a message written for $p$?
    """,
    explanation=r"""
    1. Let $r$ be the distribution of the noise. Then $p' = 0.01\,p + 0.99\,r \ge 0.01\,p$. The
       logarithm is increasing, so $-\log p' \le -\log p + \log 100$. As a code, the sender says
       once for each image "use the good model", and then carries on as before.
    2. That flag costs $\log_2 100 = 6.64$ bits, shared among 784 values: 0.0085 bits per dimension,
       under a tenth of the standard error. The cost is fixed while the message grows with $d$, so
       for larger images it is smaller still. Only a comparison on the same images would detect it,
       and it would look trivial.
    3. The Fréchet distance would be huge, since the mean and covariance of the features are almost
       those of noise. Class agreement would be near 10%: the noise ignores the requested class, so
       the judge agrees only by chance. The search for copies would find none, because noise is far
       from every training image. It tests novelty, and not quality.
    4. The memoriser returns training images, so each sample is flawless. But it gives almost no
       probability to any other image, so its cost on a test set is enormous.

    Likelihood asks whether the model covers the real images, and hardly minds what else it makes.
    Looking at samples asks whether what it makes is real, and does not mind what it misses. Neither
    implies the other, so report both kinds of measure, and search for copies.
    """,
    rubric=[
        "Writes p' as 0.01 p plus a term that is not negative, drops that term, and takes "
        "logarithms with the inequality the right way round.",
        "Finds about 0.0085 bits per dimension, says that this is far below the standard error, "
        "and that it shrinks as d grows.",
        "Says, with reasons, that the Fréchet distance is large, that agreement is near chance, "
        "and that the search for copies raises no alarm.",
        "Gives a model such as the memoriser, explains its poor test likelihood, and concludes "
        "that likelihood and samples must both be measured.",
    ],
)
