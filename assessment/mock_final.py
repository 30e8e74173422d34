"""A mock final on all eight lectures. Its answers are public: write your own paper for a real one."""

from fractions import Fraction

import numpy as np
import sympy as sp
from numpy.random import Generator

from coursekit.exercises import Formula, Value
from coursekit.marking import Part, Problem, Written, table, tex

TITLE = "Mock final examination"
INSTRUCTIONS = r"""
Time allowed: three hours. Answer every question. You need no calculator:
leave fractions, roots and logarithms in your answers. Show your working, as each step earns points,
and a slip is charged only once. You may use a result that the paper states even if you have not proved it.

Logarithms are natural, and all the data are synthetic. The residual $r_i$ is the prediction less the target.
The design matrix $X$ has $N$ rows $\tilde x_i^\top$, and its first column is ones.
"""


def landscape(rng: Generator) -> Problem:
    while True:
        k, c, m = int(rng.integers(1, 3)), int(rng.integers(1, 3)), int(rng.choice([-2, -1, 2]))
        at = [int(n) for n in rng.choice([-1, 1, 2], 2)]
        if at[0] != 2 * k and at[1] != m * at[0]:
            u, v = sp.symbols("u v")
            f = sp.expand(u**3 - 3 * k * u**2 + c * (v - m * u) ** 2)
            gradient = sp.Matrix([f.diff(u), f.diff(v)])
            g = list(gradient.subs({u: at[0], v: at[1]}))
            if g[0] and 3 * g[0] + 4 * g[1]:
                break
    H, slope = sp.hessian(f, (u, v)), (3 * g[0] + 4 * g[1]) / 5
    return Problem(
        "Slopes and stationary points",
        f"Let $f(u, v) = {tex(f)}$.",
        Part(
            "gradient",
            2,
            r"Find $\nabla f$.",
            Formula(gradient),
            f"**[1]** $\\partial f/\\partial u = {tex(gradient[0])}$. **[1]** $\\partial f/\\partial v = {tex(gradient[1])}$.",
        ),
        Part(
            "directional_slope",
            2,
            rf"Find the directional derivative of $f$ at the point ${tex(at)}$, in the direction of the vector $(3, 4)$.",
            Value(float(slope), {"The direction must be a unit vector.": float(5 * slope)}),
            rf"**[1]** The gradient there is ${tex(g)}$, and the unit vector is $(3, 4)/5$. **[1]** Their inner product is ${tex(slope)}$.",
        ),
        Part(
            "steepest_direction",
            2,
            "Prove that, wherever the gradient of a smooth function is not zero, its directional derivative is largest in the direction of the gradient.",
            Written(
                r"Along a unit vector $e$ at an angle $\phi$ to the gradient, the slope is $\nabla f^\top e = \|\nabla f\| \cos\phi$. This is at most $\|\nabla f\|$, with equality only for $\phi = 0$.",
                "1 for the inner product with a unit vector. 1 for the bound, by the cosine or by Cauchy–Schwarz, and when it is reached.",
            ),
        ),
        Part(
            "stationary_point",
            2,
            "The origin is a stationary point of $f$. Find the only other one.",
            Value([2 * k, 2 * k * m]),
            rf"**[1]** $\partial f/\partial v = 0$ gives $v = {tex(m * u)}$, and then $\partial f/\partial u = {tex(3 * u**2 - 6 * k * u)}$. **[1]** So $u = {2 * k}$ and $v = {2 * k * m}$.",
        ),
        Part(
            "classification",
            4,
            "Use the Hessian to classify both stationary points. Has $f$ a global minimum?",
            Written(
                rf"""
                The Hessian is ${tex(H)}$. At the origin its determinant is ${-12 * k * c}$, so its eigenvalues have opposite signs: a saddle.
                At ${tex([2 * k, 2 * k * m])}$ its leading minors are ${H[0, 0].subs(u, 2 * k)}$ and ${12 * k * c}$, so it is positive definite: a local minimum.
                There is no global minimum, because $f(u, 0) \to -\infty$ as $u \to -\infty$.
                """,
                "1 for the Hessian. 1 for the saddle and 1 for the minimum, each with its reason. 1 for showing that $f$ has no lower bound.",
            ),
        ),
    )


def descent(rng: Generator) -> Problem:
    low, t, sign = int(rng.integers(1, 5)), int(rng.integers(1, 3)), int(rng.choice([-1, 1]))
    steep = rng.permutation([1, 2]) * [1, sign]
    H, high = low * np.eye(2, dtype=int) + t * np.outer(steep, steep), low + 5 * t
    c = np.array([1, rng.choice([-1, 1])]) * rng.integers(2, 4)
    rate = Fraction(int(c @ c), int(c @ H @ c))
    after, best, factor = (
        [rate * int(n) for n in c],
        Fraction(2, low + high),
        Fraction(high - low, high + low),
    )
    return Problem(
        "Gradient descent",
        rf"""
        Descent takes the steps $w \leftarrow w - \alpha \nabla f(w)$ on $f(w) = \tfrac12 w^\top H w - c^\top w$, where $H$ is
        symmetric and positive definite. Take $H = {tex(H)}$ and $c = {tex(c)}^\top$ where numbers are needed.
        """,
        Part(
            "convergence_proof",
            4,
            r"Show that a constant rate $\alpha > 0$ converges to the minimiser $w^*$ from every start exactly when $\alpha < 2/L$, where $L$ is the largest eigenvalue of $H$.",
            Written(
                r"""
                Since $Hw^* = c$, the gradient is $Hw - c = H(w - w^*)$. So a step multiplies the error $w - w^*$ by $I - \alpha H$.
                Expand the error in orthonormal eigenvectors of $H$: after $k$ steps, component $j$ has been multiplied by $(1 - \alpha\lambda_j)^k$.
                This tends to 0 exactly when $\lvert 1 - \alpha\lambda_j \rvert < 1$, or $\alpha < 2/\lambda_j$. Some start has every component, so
                this must hold for all $j$, and the largest eigenvalue is the strictest.
                """,
                r"1 for $\nabla f = H(w - w^*)$. 1 for the matrix $I - \alpha H$. 1 for the factor along each eigenvector. 1 for the condition, in both directions.",
            ),
        ),
        Part(
            "best_rate",
            3,
            r"Find the best constant rate, the one whose slowest start converges fastest. Find also the factor by which each step then multiplies $\|w - w^*\|$.",
            Value(
                [best, factor],
                {"$1/L$ is safe, but it is not the fastest rate.": [1 / high, 1 - low / high]},
            ),
            rf"""
            **[1]** The trace is {low + high} and the determinant {low * high}, so the eigenvalues are {low} and {high}.
            **[1]** The two factors balance when $1 - \alpha \cdot {low} = \alpha \cdot {high} - 1$, so $\alpha = {tex(best)}$. **[1]** Both then have the size ${tex(factor)}$.
            """,
        ),
        Part(
            "line_search",
            3,
            r"""
            An exact line search chooses the $\alpha$ that minimises $f(w - \alpha g)$, where $g = \nabla f(w) \ne 0$. Show that this is
            $\alpha^* = g^\top g / g^\top H g$, and that the next gradient is perpendicular to $g$.
            """,
            Written(
                r"""
                The gradient at $w - \alpha g$ is $g - \alpha Hg$. By the chain rule, the derivative of $f(w - \alpha g)$ in $\alpha$ is $-g^\top (g - \alpha Hg)$.
                It vanishes at $\alpha^*$, which is a minimum because the second derivative $g^\top Hg$ is positive.
                And that it vanishes says precisely that $g$ is perpendicular to the new gradient.
                """,
                r"1 for the derivative in $\alpha$. 1 for $\alpha^*$, and why it is a minimum. 1 for the right angle.",
            ),
        ),
        Part(
            "exact_step",
            2,
            "Find $w$ after one step of exact line search from $w = 0$.",
            Value(
                after,
                {"The gradient at 0 is $-c$, and the step goes against it.": [-x for x in after]},
            ),
            rf"**[1]** $g = -c$, so $\alpha^* = {c @ c}/{c @ H @ c}$. **[1]** $w = \alpha^* c = {tex(after)}$.",
        ),
        Part(
            "why_noisy",
            1,
            "Stochastic descent uses the gradient of one sample's loss at a time. Why, with a constant rate, does it usually fail to settle at the minimiser?",
            Written(
                "At the minimiser only the mean of the samples' gradients is zero. Each one alone is not, so every step moves the weights away again.",
                "1 for single gradients that do not vanish at the minimiser.",
            ),
        ),
    )


def losses(rng: Generator) -> Problem:
    while True:
        near, tau = (
            np.sort(rng.choice(np.arange(1, 8), 4, replace=False)) + rng.integers(0, 5),
            int(rng.integers(4, 7)),
        )
        far = int(rng.integers(25, 45))
        huber, mean = (near.sum() + tau) / 4, (near.sum() + far) / 5
        if np.abs(huber - near).max() < tau and mean % 1 == 0 and huber != near[2]:
            break
    y, constants = rng.permutation([*near, far]), [near[2], mean, (near[0] + far) / 2]
    return Problem(
        "The choice of loss",
        rf"A constant $w_0$ is to be fitted to the five readings $y = {tex(y)}$. The residuals are $r_i = w_0 - y_i$.",
        Part(
            "best_constants",
            3,
            r"Find the constants that minimise $\sum_i \lvert r_i \rvert$, $\sum_i r_i^2$ and $\max_i \lvert r_i \rvert$, in that order.",
            Value(constants),
            f"**[1]** The median, {near[2]}. **[1]** The mean, {tex(mean)}. **[1]** The midrange, {tex(constants[2])}.",
        ),
        Part(
            "median_proof",
            3,
            r"Prove that, for any odd number of distinct readings, $\sum_i \lvert r_i \rvert$ has exactly one minimiser, and that it is their median.",
            Written(
                """
                The sum is continuous, and linear between readings. Each reading below $w_0$ adds 1 to its slope, and each above adds $-1$.
                To the left of the median more readings lie above than below, so the slope is negative; to the right it is positive.
                So the sum falls strictly as far as the median, and rises strictly after it.
                """,
                "1 for the slope as a difference of counts. 1 for its sign on each side. 1 for the conclusion, without differentiating at a kink. A proof that pairs the readings from the outside in earns the same.",
            ),
        ),
        Part(
            "huber_constant",
            3,
            rf"""
            Huber's loss is $\tfrac12 r^2$ for $\lvert r \rvert \le \tau$, and $\tau \lvert r \rvert - \tfrac12 \tau^2$ beyond. Find the constant that
            minimises its sum for $\tau = {tau}$. Guess which residuals lie beyond $\tau$, and check your guess.
            """,
            Value(huber, {"The far reading still pulls, with the force $\\tau$.": near.mean()}),
            rf"""
            **[1]** The derivative of the loss is $r$ within $\tau$, and $\tau \operatorname{{sign}}(r)$ beyond.
            **[1]** If only {far} lies beyond, then $4 w_0 - {near.sum()} - {tau} = 0$, so $w_0 = {tex(huber)}$.
            **[1]** The other four residuals, ${tex(huber - near)}$, are indeed within $\tau$. The loss is convex, so this is the minimum.
            """,
        ),
        Part(
            "wild_reading",
            2,
            f"The reading {far} is replaced by {far + 100}. By how much does each of the four constants of (a) and (c) rise?",
            Value([0, 20, 50, 0]),
            "**[1]** The mean rises by $100/5 = 20$, and the midrange by $100/2 = 50$. **[1]** The median and Huber's constant stay, as the far reading's influence on them does not grow.",
        ),
        Part(
            "leverage",
            1,
            r"Now a line $w_0 + w_1 x$ is fitted by minimising $\sum_i \lvert r_i \rvert$. Explain how one bad sample can still ruin it.",
            Written(
                r"Its term in the derivative in $w_1$ is $\operatorname{sign}(r_i)\, x_i$, which is bounded in the residual but not in $x_i$. A sample with a far-out $x_i$ can outweigh all the others.",
                "1 for high leverage: the influence is multiplied by $x_i$.",
            ),
        ),
    )


def likelihood(rng: Generator) -> Problem:
    least, root, fit = (
        int(rng.integers(2, 6)),
        int(rng.choice([10, 20])),
        Fraction(str(rng.choice(["2", "5/2", "4", "5"]))),
    )
    N, b = root**2, int(rng.choice([5, 10]))
    S, theta, se = N / fit, sp.Symbol("theta", positive=True), fit / root
    ends = [float(fit - 2 * se), float(fit + 2 * se)]
    return Problem(
        "Maximum likelihood",
        rf"""
        An insurer models the size of a large claim by the *Pareto* density $p(x; \theta) = c\, x^{{-\theta - 1}}$ for $x \ge {least}$, and 0 below,
        where $\theta > 0$. It has $N$ independent claims $x_i > {least}$. Write $S = \sum_i \log(x_i/{least})$.
        """,
        Part(
            "normaliser",
            2,
            r"Find $c$ in terms of $\theta$.",
            Formula(
                theta * least**theta,
                {"That is the integral. The constant is its reciprocal.": least**-theta / theta},
            ),
            rf"**[1]** $\int_{least}^\infty x^{{-\theta - 1}}\, dx = {least}^{{-\theta}}/\theta$. **[1]** A density integrates to 1, so $c = \theta \cdot {least}^\theta$.",
        ),
        Part(
            "estimate_proof",
            4,
            r"Write down the negative log-likelihood, and show that the maximum-likelihood estimate is $\hat\theta = N/S$.",
            Written(
                rf"""
                By independence, the likelihood is $\prod_i \theta \cdot {least}^\theta x_i^{{-\theta - 1}}$. Minus its logarithm is
                $-N \log\theta + \theta S + \sum_i \log x_i$. The derivative, $-N/\theta + S$, vanishes at $N/S$. The second derivative,
                $N/\theta^2$, is positive everywhere, so this is the global minimum.
                """,
                "1 for the product, by independence. 1 for the negative log-likelihood. 1 for solving. 1 for showing that the likelihood is greatest there.",
            ),
        ),
        Part(
            "interval",
            3,
            rf"Let $N = {N}$ and $S = {S}$. Find the standard error of $\hat\theta$ from the curvature, and hence a 95% confidence interval for $\theta$. Use 2 in place of 1.96, and give the two ends.",
            Value(
                ends,
                {
                    "Use the curvature of the summed negative log-likelihood, not of its mean.": [
                        -fit,
                        3 * fit,
                    ]
                },
            ),
            rf"**[1]** $\hat\theta = {tex(float(fit))}$. **[1]** The curvature is $N/\hat\theta^2$, so the standard error is $\hat\theta/\sqrt N = {tex(float(se))}$. **[1]** The ends are ${tex(ends)}$.",
        ),
        Part(
            "coverage",
            1,
            "What, exactly, has a probability of about 95%?",
            Written(
                r"That the interval made from a fresh set of claims covers the true $\theta$, if the model is right. The interval is random, and $\theta$ is not.",
                r"1 for coverage over repeated samples. Nothing for a probability that $\theta$ lies in this particular interval.",
            ),
        ),
        Part(
            "map_estimate",
            3,
            rf"An actuary has the prior $p(\theta) = {b} e^{{-{b}\theta}}$ for $\theta > 0$. Find the MAP estimate from the same claims.",
            Value(
                float(N / (S + b)),
                {"The prior counts once, not once for each claim.": float(N / (S + N * b))},
            ),
            rf"""
            **[1]** The posterior is proportional to the likelihood times the prior. **[1]** Minus its logarithm is
            $-N \log\theta + (S + {b})\,\theta$, plus a constant. **[1]** This is least at $N/(S + {b}) = {tex(N / (S + b))}$.
            """,
        ),
    )


def regression(rng: Generator) -> Problem:
    # Each pattern sums to 0 and is perpendicular to x, so it is exactly the fit's residuals.
    r = np.array(
        rng.choice([[1, -2, 0, 2, -1], [1, -1, 0, -1, 1], [1, 0, -2, 0, 1], [0, 1, -2, 1, 0]])
    ) * rng.choice([-1, 1])
    x = np.arange(5) + rng.integers(0, 3)
    w0, w1, a, b = (int(n) for n in rng.integers([3, 2, 2, 1], [8, 5, 5, 6]))
    y = w0 + w1 * x - r
    s2 = sp.Rational(int(r @ r), 3)
    return Problem(
        "Least squares",
        r"A linear model has the loss $E(w) = \frac1N \|Xw - y\|^2$.",
        Part(
            "normal_equations",
            4,
            r"Derive the normal equations $X^\top X w = X^\top y$, and prove that every solution of them is a global minimiser of $E$.",
            Written(
                r"""
                Expanding, $NE = w^\top X^\top X w - 2 w^\top X^\top y + y^\top y$, so $\nabla E = \frac2N X^\top (Xw - y)$. Setting this to zero gives the equations.
                The Hessian is $\frac2N X^\top X$, and $v^\top X^\top X v = \|Xv\|^2 \ge 0$ for every $v$. So $E$ is convex, and any stationary point is a global minimiser.
                """,
                r"1 for the expansion or the chain rule. 1 for the gradient, set to zero. 1 for $\|Xv\|^2 \ge 0$. 1 for concluding by convexity, or by $NE(w + v) = NE(w) + \|Xv\|^2$.",
            ),
        ),
        Part(
            "line",
            3,
            f"Here are five samples.{table({'$x_i$': x, '$y_i$': y})}Fit the line $w_0 + w_1 x$ to them, and give $(w_0, w_1)$.",
            Value([w0, w1]),
            rf"""
            **[1]** $\bar x = {x[2]}$ and $\bar y = {w0 + w1 * x[2]}$. **[1]** $\sum (x_i - \bar x)(y_i - \bar y) = {10 * w1}$ and $\sum (x_i - \bar x)^2 = 10$, so $w_1 = {w1}$.
            **[1]** $w_0 = \bar y - w_1 \bar x = {w0}$. Solving the normal equations earns the same.
            """,
        ),
        Part(
            "slope_error",
            3,
            r"Suppose that the targets are a line plus independent noise of mean 0 and variance $\sigma^2$. Estimate $\sigma^2$ without bias. Then use $\operatorname{Cov} \hat w = \sigma^2 (X^\top X)^{-1}$ to find the standard error of the slope. Give both numbers.",
            Value(
                [float(s2), float(sp.sqrt(s2 / 10))],
                {
                    "Two weights were fitted, so divide by $N - 2$.": [
                        r @ r / 5,
                        np.sqrt(r @ r / 50),
                    ]
                },
            ),
            rf"""
            **[1]** The residuals are ${tex(r)}$. **[1]** $s^2 = {r @ r}/(5 - 2) = {tex(s2)}$.
            **[1]** The last entry of $(X^\top X)^{{-1}}$ is $1/\sum (x_i - \bar x)^2 = 1/10$, so the standard error is $\sqrt{{{tex(s2 / 10)}}}$.
            """,
        ),
        Part(
            "redundant_feature",
            2,
            f"A second feature, $z = {a}x + {b}$, is added with the weight $w_2$. Find all the minimisers $(w_0, w_1, w_2)$ of $E$. What happens to the fitted values?",
            Written(
                f"""
                The model is $(w_0 + {tex(b * sp.Symbol("w_2"))}) + (w_1 + {a} w_2)\\, x$, which draws the same lines as before. So the minimisers are
                $({w0} - {tex(b * sp.Symbol("t"))},\\ {w1} - {a} t,\\ t)$ for every $t$. All give the same fitted values as before.
                """,
                "1 for the whole line of minimisers. 1 for unchanged fitted values.",
            ),
        ),
    )


def classification(rng: Generator) -> Problem:
    while True:
        a, b = sorted(int(n) for n in rng.choice([1, 2, 3, 4], 2, replace=False))
        x, y = np.array([-b, -a, 0, a, b]), rng.integers(0, 2, 5)
        # The labels change at least twice, so that no threshold separates them.
        if y.sum() in (2, 3) and np.abs(np.diff(y)).sum() > 1 and x @ y:
            break
    g = [Fraction(5 - 2 * int(y.sum()), 10), Fraction(-int(x @ y), 5)]
    H = [Fraction(1, 4), Fraction(int(x @ x), 20)]
    step = [-slope / curvature for slope, curvature in zip(g, H)]
    alarm, ratio = int(rng.choice([2, 5, 10])), int(rng.choice([3, 4, 7, 9, 19]))
    return Problem(
        "Logistic regression",
        r"""
        The probability of class 1 is modelled as $h_i = \sigma(t_i)$, with the score $t_i = w^\top \tilde x_i$ and $\sigma(t) = 1/(1 + e^{-t})$.
        The labels are 0 and 1, and $E(w) = -\frac1N \sum_i [\, y_i \log h_i + (1 - y_i) \log(1 - h_i) \,]$.
        """,
        Part(
            "derivatives",
            5,
            r"""
            Show that $d\sigma/dt = \sigma(1 - \sigma)$. Derive the gradient $\frac1N \sum_i (h_i - y_i)\, \tilde x_i$ and the Hessian
            $\frac1N \sum_i h_i (1 - h_i)\, \tilde x_i \tilde x_i^\top$ of $E$, and deduce that $E$ is convex.
            """,
            Written(
                r"""
                First, $d\sigma/dt = e^{-t}/(1 + e^{-t})^2 = \sigma(1 - \sigma)$. The derivative of a sample's loss in $h_i$ is
                $-y_i/h_i + (1 - y_i)/(1 - h_i) = (h_i - y_i)/(h_i(1 - h_i))$. Multiply by $\nabla h_i = h_i(1 - h_i)\, \tilde x_i$ and average, to get the gradient.
                Only $h_i$ in it depends on $w$, so using $\nabla h_i$ again gives the Hessian $H$. For any $v$,
                $v^\top H v = \frac1N \sum_i h_i(1 - h_i)(v^\top \tilde x_i)^2 \ge 0$, at every $w$, so $E$ is convex.
                """,
                "1 for the slope of the sigmoid. 1 for the derivative in $h_i$, or in $t_i$. 1 for the chain rule to the gradient. 1 for the Hessian. 1 for the quadratic form.",
            ),
        ),
        Part(
            "newton_step",
            4,
            f"Take the score $w_0 + w_1 x$ and these samples.{table({'$x_i$': x, '$y_i$': y})}Find $(w_0, w_1)$ after one full Newton step from $w = 0$.",
            Value(
                step,
                {"The step solves $H\\Delta = -\\nabla E$: mind the sign.": [-s for s in step]},
            ),
            rf"""
            **[1]** Every $h_i$ is $\tfrac12$. **[1]** $\nabla E = {tex(g)}$. **[1]** The $x_i$ sum to 0, so $H$ is diagonal, with the entries ${tex(H)}$.
            **[1]** $H\Delta = -\nabla E$ gives $w = {tex(step)}$.
            """,
        ),
        Part(
            "cheapest_score",
            2,
            f"A calibrated model is used where a false positive costs £{alarm} and a false negative £{alarm * ratio}. By comparing expected costs, find the score $t$ above which it should predict class 1.",
            Value(
                -np.log(ratio),
                {
                    "That is the threshold on the probability. The score is its logit.": 1
                    / (1 + ratio)
                },
            ),
            rf"**[1]** Class 1 is cheaper when ${alarm}(1 - h) < {alarm * ratio} h$. **[1]** So the odds $e^t$ must exceed $1/{ratio}$, and $t > -\log {ratio}$.",
        ),
        Part(
            "separation",
            2,
            "On another data set, some $w$ gives every sample of class 1 a positive score, and every sample of class 0 a negative one. Show that $E$ then has no minimiser, and name a cure.",
            Written(
                r"""
                As $k \to \infty$, the weights $kw$ send every $h_i$ to its label, so $E(kw) \to 0$. But $E > 0$ for all finite weights,
                so none reaches this lower bound. A penalty $\lambda \sum_{j \ge 1} w_j^2$ restores a minimiser.
                """,
                r"1 for $E(kw) \to 0$ together with $E > 0$. 1 for a penalty, or a prior.",
            ),
        ),
    )


def regularisation(rng: Generator) -> Problem:
    V, lam, size = int(rng.integers(2, 6)), int(rng.choice([2, 4])), int(rng.integers(5, 10))
    ridge, lasso = Fraction(-size, V + lam), Fraction(lam // 2 - size, V)
    while True:
        y = rng.choice(np.arange(1, 13), 4, replace=False)
        if y.sum() % 4 == 0 and (y != y.mean()).all():
            break
    r = y.sum() // 4 - y
    training = Fraction(int(r @ r), 4)
    held_out = training * Fraction(16, 9)
    return Problem(
        "Penalties and validation",
        r"""
        One feature has variance $V > 0$, and covariance $C$ with the target. With the best intercept put in, the mean squared error of a line is
        $E = V w_1^2 - 2C w_1 + \text{constant}$. The *elastic net* adds both penalties, $\lambda_1 \lvert w_1 \rvert + \lambda_2 w_1^2$, with $\lambda_1, \lambda_2 \ge 0$.
        """,
        Part(
            "elastic_net",
            4,
            r"Show that the penalised loss is least at $w_1 = \operatorname{sign}(C) \max(\lvert C \rvert - \lambda_1/2,\ 0)/(V + \lambda_2)$.",
            Written(
                r"""
                The loss is strictly convex. For $w_1 > 0$ its derivative is $2(V + \lambda_2) w_1 - 2C + \lambda_1$, which vanishes at $(C - \lambda_1/2)/(V + \lambda_2)$.
                That is positive only if $C > \lambda_1/2$. For $w_1 < 0$ the sign of $\lambda_1$ changes, which gives $(C + \lambda_1/2)/(V + \lambda_2)$ if $C < -\lambda_1/2$.
                Otherwise the slope is $-2C - \lambda_1 \le 0$ just left of 0 and $-2C + \lambda_1 \ge 0$ just right of it, so the minimum is at the kink.
                """,
                "1 for the derivative on one side. 1 for its zero, with the condition on $C$. 1 for the other side. 1 for the kink.",
            ),
        ),
        Part(
            "two_slopes",
            2,
            rf"Let $V = {V}$ and $C = -{size}$. Find the ridge slope and the lasso slope, each for a penalty of strength {lam}.",
            Value(
                [ridge, lasso],
                {"The lasso moves a negative slope up, towards 0.": [ridge, (-size - lam / 2) / V]},
            ),
            rf"**[1]** Ridge has $\lambda_1 = 0$ and $\lambda_2 = {lam}$, so $w_1 = {tex(ridge)}$. **[1]** The lasso has $\lambda_1 = {lam}$ and $\lambda_2 = 0$, so $w_1 = {tex(lasso)}$.",
        ),
        Part(
            "leave_one_out",
            3,
            f"A huge penalty leaves a model that predicts the mean of its training targets. For the targets ${tex(y)}$, find its training mean squared error, and then its leave-one-out cross-validation error.",
            Value([training, held_out]),
            rf"""
            **[1]** The mean is {y.sum() // 4}, the residuals are ${tex(r)}$, and the training error is ${tex(training)}$.
            **[1]** Predicting each target by the mean of the other three gives the residuals ${tex([Fraction(4 * int(n), 3) for n in r])}$.
            **[1]** Their mean square is ${tex(held_out)}$.
            """,
        ),
        Part(
            "critique",
            3,
            r"""
            A study has five rows from each of 80 patients, and 500 features. Its authors keep the 20 features that are most correlated with the target over all the rows.
            They deal the rows at random into ten folds, and cross-validate ridge for 50 values of $\lambda$. They report the least of the 50 errors as the error to expect on a new
            patient. Give three separate reasons why that figure is likely to be too low, each with its cure.
            """,
            Written(
                r"""
                The features were chosen with the validation targets in view: choose them afresh from the training part of each fold.
                A held-out patient has other rows in the training part: keep each patient in one fold.
                The least of 50 errors includes good luck: assess the chosen $\lambda$ on untouched test patients, or by nested cross-validation.
                """,
                "1 for the choice of features, 1 for the shared patients and 1 for the lucky winner, each with its cure.",
            ),
        ),
    )


def boosting(rng: Generator) -> Problem:
    while True:
        y = rng.choice(np.arange(1, 16), 4, replace=False)
        g = y.sum() // 4 - y
        G = np.cumsum(g)[:3]
        gains = [
            Fraction(int(G[n - 1]) ** 2, 2) * (Fraction(1, n + 1) + Fraction(1, 5 - n))
            for n in (1, 2, 3)
        ]
        if y.sum() % 4 == 0 and G.all() and g.all() and max(gains) > max(8, 1.2 * sorted(gains)[1]):
            break
    start, n = int(y.sum()) // 4, gains.index(max(gains)) + 1
    scores = [Fraction(-int(G[n - 1]), n + 1), Fraction(int(G[n - 1]), 5 - n)]
    predictions = [start + w / 2 for w in scores]
    return Problem(
        "Trees and ensembles",
        r"""
        In one round of boosting, a tree $f$ with $T$ leaves and the scores $w_j$ is chosen to minimise
        $$\sum_i \big[\, g_i f(x_i) + \tfrac12 h_i f(x_i)^2 \,\big] + \gamma T + \tfrac12 \lambda \sum_j w_j^2 ,$$
        where $g_i$ and $h_i > 0$ are the first two derivatives of sample $i$'s loss in its prediction, and $\lambda \ge 0$. Write $G_j$ and $H_j$ for their sums over leaf $j$.
        """,
        Part(
            "gain_proof",
            4,
            r"""
            Derive the best score of a leaf. Hence show that splitting a leaf into $L$ and $R$ lowers the objective by the gain
            $$\frac12 \left[\frac{G_L^2}{H_L + \lambda} + \frac{G_R^2}{H_R + \lambda} - \frac{(G_L + G_R)^2}{H_L + H_R + \lambda}\right] - \gamma .$$
            """,
            Written(
                r"""
                All the samples of leaf $j$ have $f(x_i) = w_j$, so the leaf adds $G_j w_j + \tfrac12 (H_j + \lambda) w_j^2 + \gamma$. This parabola opens upwards,
                and is least at $w_j = -G_j/(H_j + \lambda)$, where it is $-\tfrac12 G_j^2/(H_j + \lambda) + \gamma$. The parent has the sums $G_L + G_R$ and $H_L + H_R$.
                Its value less those of its two children is the gain.
                """,
                r"1 for collecting the terms by leaf. 1 for the score. 1 for the least value. 1 for the subtraction, with one extra $\gamma$.",
            ),
        ),
        Part(
            "three_gains",
            3,
            rf"""
            A booster has the loss $\tfrac12 (y - \hat y)^2$, with $\lambda = 1$ and $\gamma = 0$, and starts from the mean of these targets.
            {table({"$x_i$": [1, 2, 3, 4], "$y_i$": y})}
            Find the gains of the thresholds 1.5, 2.5 and 3.5 for its first stump.
            """,
            Value(gains, {"The gain has a factor ½.": [2 * gain for gain in gains]}),
            rf"**[1]** The start is {start}, so $g = {tex(g)}$ and every $h_i = 1$. **[1]** $G_L = -G_R$ takes the values ${tex(G)}$, with $H_L = 1, 2, 3$. **[1]** The gains are ${tex(gains)}$.",
        ),
        Part(
            "two_predictions",
            3,
            r"The best of these stumps is added with the shrinkage $\eta = \tfrac12$. What does the model now predict at $x = 1$, and at $x = 100$?",
            Value(predictions, {"Multiply the scores by $\\eta$.": [start + w for w in scores]}),
            rf"""
            **[1]** The best threshold is {n + 0.5}, with the scores ${tex(scores)}$. **[1]** At $x = 1$, the start plus half the left score is ${tex(predictions[0])}$.
            **[1]** A tree does not extrapolate: $x = 100$ falls in the right leaf, and gets ${tex(predictions[1])}$.
            """,
        ),
        Part(
            "bagging_variance",
            3,
            r"""
            Bagging instead averages $K$ trees. At some input, each has the variance $v$, and any two have the correlation $\rho$. Derive the variance of their mean,
            and use it to explain why a random forest lets each split choose from only a few features.
            """,
            Written(
                r"""
                The variance of the sum has $K$ terms $v$ and $K(K - 1)$ terms $\rho v$. Dividing by $K^2$ gives $\rho v + (1 - \rho) v/K$.
                More trees remove only the second term. Random features make the trees differ, which lowers $\rho$ and with it the floor $\rho v$.
                """,
                r"1 for counting the covariances. 1 for the formula. 1 for lowering $\rho$, as more trees cannot remove $\rho v$.",
            ),
        ),
    )


QUESTIONS = [
    landscape,
    descent,
    losses,
    likelihood,
    regression,
    classification,
    regularisation,
    boosting,
]
