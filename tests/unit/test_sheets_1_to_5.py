"""Solve sheets 1 to 5 again by other methods, from the numbers that a student is shown."""

import re
from functools import cache
from itertools import combinations, count
from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, optimize, stats
from sklearn.linear_model import Lasso, LinearRegression, QuantileRegressor

from coursekit.exercises import Value
from coursekit.marking.sheet import load

ASSESSMENT = Path(__file__).parents[2] / "assessment"
VARIANTS = 12


@cache
def variants(sheet, number):
    questions = load(ASSESSMENT / f"homework_0{sheet}.py")
    return [questions.draw("second opinion", number, k) for k in range(VARIANTS)]


class Shown:
    """One variant: its printed numbers, and the checker's verdict on an answer."""

    def __init__(self, problem):
        self.text = "\n".join([problem.text, *(part.text for part in problem.parts)])
        self.given, self.parts = problem.given, {p.name: p.question for p in problem.parts}

    def between(self, start, end):
        span = self.text.split(start, 1)[1].split(end, 1)[0]
        numbers = re.findall(r"(?<![_^\d])-?\d+(?:\.\d+)?", span.replace("^{2}", ""))
        return float(numbers[0]) if len(numbers) == 1 else np.array(numbers, dtype=float)

    def expect(self, rtol=1e-5, **answers):
        for name, answer in answers.items():
            right = self.parts[name].right_answer()
            if isinstance(right, str):
                assert answer == right, name
            else:
                np.testing.assert_allclose(answer, right, rtol=rtol, atol=1e-7, err_msg=name)

    def at(self, name, **values):
        formula = self.parts[name].right_answer()
        return np.array(formula.subs({s: values[s.name] for s in formula.free_symbols}), float)

    def agrees(self, name, function, rtol=1e-5):
        for trial in self.parts[name].trials:
            right = self.parts[name].reference(*trial)
            np.testing.assert_allclose(function(*trial), right, rtol=rtol, atol=1e-6)


def each(sheet, number, most=VARIANTS):
    return map(Shown, variants(sheet, number)[:most])


def gradient(f, w, h=1e-5):
    return np.array([(f(w + e) - f(w - e)) / (2 * h) for e in h * np.eye(len(w))])


def hessian(f, w, h=1e-4):
    return gradient(lambda v: gradient(f, v, h), w, h)


def least(f, low, high):
    return optimize.minimize_scalar(f, bounds=(low, high), options={"xatol": 1e-9}).x


def test_hillside():
    for q in each(1, 1):
        u, v = q.between("} u =", "top"), q.between("} v =", "top")
        g = np.linalg.solve([u, v], [q.between(f"nabla_{a} f =", "text") for a in "uv"])
        step = q.between("hut at", "top") - q.between("$p =", "top")
        level = np.linalg.svd([g])[2][1]
        q.expect(hill_gradient=g, slope_to_hut=g @ step / np.hypot(*step))
        q.expect(level_direction=level * np.sign(level[0]))


def test_taylor():
    for q in each(1, 2):
        (a, b), k = q.between("f(w) =", "log"), q.between("limit of $e(", "t)")
        centre, step = np.array([1.0, 2]), np.array([0.7, -0.4])

        def f(w, a=a, b=b):
            return a * w[0] ** 2 / w[1] + b * w[1] * np.log(w[0])

        H = hessian(f, centre)
        parabola = f(centre) + gradient(f, centre) @ step + step @ H @ step / 2
        assert q.at("taylor_polynomial", w1=1.7, w2=1.6) == pytest.approx(parabola, abs=1e-5)
        far, near = (
            f([w, 2]) - q.at("taylor_polynomial", w1=w, w2=2) for w in [1 + k / 1e3, 1.001]
        )
        q.expect(taylor_hessian=H)
        q.expect(error_ratio=far / near, rtol=0.01)


def test_two_layers():
    for q in each(1, 3):
        x, offset = q.between("f(w) =", "lambda")

        def f(lam, x=x, offset=offset):
            return lambda v: (x * v[0] * v[1] + offset) ** 2 + lam * v @ v

        assert np.allclose(q.at("origin_hessian", lam=3), hessian(f(3), np.zeros(2), 1e-3), 1e-4)
        turn = optimize.brentq(lambda s, f=f: np.linalg.det(hessian(f(s), np.zeros(2))), 0, 500)
        w = optimize.minimize(f(q.between(r"For $\lambda =", "$")), [1, 0.1]).x
        q.expect(critical_strength=turn, trained_weights=w * np.sign(w[0]), rtol=1e-4)


def test_stored_quadratic():
    def bottom(b, C):
        return optimize.root(lambda w: gradient(lambda v: b @ v + v @ C @ v, w, 1), 0 * b).x

    def axes(b, C, level):
        def f(w):
            return b @ w + w @ C @ w - level

        w, directions = bottom(b, C), np.linalg.eigh(hessian(f, 0 * b, 1))[1].T
        return [optimize.brentq(lambda t, v=v: f(w + t * v), 0, 1e3) for v in directions]

    for q in each(1, 4, 3):
        q.agrees("lowest_point", bottom)
        q.agrees("semi_axes", axes)


def test_beacon():
    for q in each(1, 5):
        stations, distances, points = q.given.values()

        def f(w, stations=stations, distances=distances):
            return np.mean((np.linalg.norm(w - stations, axis=1) ** 2 - distances**2) ** 2)

        (moving,) = (k for k in range(4) if np.linalg.norm(gradient(f, points[k])) > 0.1)
        bends = {k: np.linalg.eigvalsh(hessian(f, points[k])) for k in {0, 1, 2, 3} - {moving}}
        (saddle,) = (k for k in bends if bends[k].prod() < 0)
        worse = max((k for k in bends if bends[k][0] > 0), key=lambda k: f(points[k]))
        q.expect(unfinished_gradient=gradient(f, points[moving]), false_minimum="ABCD"[worse])
        q.expect(saddle_eigenvalues=bends[saddle])


def test_one_step_two_ways():
    for q in each(2, 1):
        x, y = (q.between(f"| ${name}_i$ |", "\n") for name in "xy")
        w = q.between("from $w =", "top")
        g = gradient(lambda v, x=x, y=y: np.mean((v[0] + v[1] * x - y) ** 2), w)
        first = gradient(lambda v, x=x, y=y: (v[0] + v[1] * x[0] - y[0]) ** 2, w)
        q.expect(start_gradient=g, batch_step=w - g / 10, lms_step=w - first / 10)


def test_rates_by_running_descent():
    for q in each(2, 2):
        H, digits = q.between("H =", "qquad").reshape(2, 2), int(re.search(r"10\^(\d)", q.text)[1])

        def factor(alpha, H=H):
            return np.linalg.norm(np.eye(2) - alpha * H, 2)

        step = np.eye(2) - least(factor, 0, 1) * H
        worst = (np.linalg.norm(np.linalg.matrix_power(step, k), 2) for k in count())
        steps = next(k for k, size in enumerate(worst) if size <= 10.0**-digits)
        q.expect(rate_limit=optimize.brentq(lambda a: factor(a) - 1, 1e-6, 1), steps_needed=steps)
        assert q.at("error_matrix", alpha=0.3) == pytest.approx(np.eye(2) - 0.3 * H)


def test_where_convexity_ends():
    for q in each(2, 3):
        a, b, k = q.between("f(u, v) =", "$")

        def curvature(c, u, a=a, b=b, k=k):
            def f(w):
                return a * w[0] ** 2 + b * w[1] ** 2 + c * w[0] * w[1] + np.exp(k * w[0])

            return hessian(f, np.array([u, 0.5]), 1e-3)

        assert q.at("hessian", c=3, u=0.1) == pytest.approx(curvature(3, 0.1), rel=1e-4)
        q.expect(largest_c=optimize.brentq(lambda c: np.linalg.det(curvature(c, -10)), 0, 50))


def test_weighted_samples():
    def slope(X, y, s, w):
        return gradient(lambda v: np.average((X @ v - y) ** 2, weights=s), w, 1)

    def descent(X, y, s, w, alpha, beta, steps):
        velocity = 0
        for _ in range(steps):
            velocity = beta * velocity - alpha * slope(X, y, s, w)
            w = w + velocity
        return w

    for q in each(2, 4, 3):
        q.agrees("weighted_gradient", slope)
        q.agrees("weighted_descent", descent)


def test_slow_fit():
    def curvature(F):
        return hessian(lambda w: np.mean((w[0] + F @ w[1:]) ** 2), np.zeros(3), 1)

    for q in each(2, 5):
        F = q.given["features"]
        changed = {"centre": F - F.mean(0), "scale": F / F.std(0), "double": 2 * F, "shuffle": F}
        kappa = {name: np.linalg.cond(curvature(G)) for name, G in changed.items()}
        q.expect(curvatures=np.linalg.eigvalsh(curvature(F)), hessian_condition=kappa["shuffle"])
        q.expect(remedy=min(kappa, key=kappa.get))


def test_slow_fit_needs_the_column_of_ones():
    sheet = load(ASSESSMENT / "homework_02.py")
    for variant in range(100):
        q = Shown(sheet.draw("no ones", 5, variant))
        F = q.given["features"]
        low, high = np.linalg.eigvalsh(2 * F.T @ F / len(F))
        for name, answer in {"curvatures": [low, high], "hessian_condition": high / low}.items():
            verdict = q.parts[name].judge(answer)
            assert verdict.status != "correct" and "column of ones" in verdict.message, name


def test_line_through_the_origin():
    for q in each(3, 1):
        x, y = q.between("| $x_i$", "\n"), q.between("| $y_i$", "\n")
        w = least(lambda w, x=x, y=y: abs(w * x - y).sum(), 0, 20)
        q.expect(absolute_slope=w, squares_slope=np.linalg.lstsq(x[:, None], y, rcond=None)[0][0])
        signs = np.sign((w * x - y).round(3))
        q.expect(balancing_influence=-(signs @ x) / x[signs == 0].item())


def test_bakery():
    for q in each(3, 2):
        (a, b), y = q.between("qquad a =", "$$"), q.between("| $y_i$", "\n")
        r = np.arange(100)[:, None] - y
        costs = np.where(r > 0, a * r, -b * r).sum(axis=1)
        (best,) = np.flatnonzero(costs == costs.min())
        low, high = q.parts["shortage_costs"].right_answer()
        tried = [low - 1e-6, low + 1e-6, high - 1e-6, high + 1e-6]
        kept = [np.where(r > 0, a * r, -c * r).sum(axis=1).argmin() == best for c in tried]
        assert kept == [False, True, True, False]
        q.expect(loaves=best)


def test_features_joining_the_lasso():
    for q in each(3, 3):
        b, H = q.between("$$b =", "top"), q.between("qquad H =", "$$").reshape(3, 3)
        X = np.linalg.cholesky(1.5 * H).T
        y = np.linalg.solve(X.T, -1.5 * b)
        first, second = (q.parts[f"{k}_strength"].right_answer() for k in ["first", "second"])
        none, one, still, two = (
            Lasso(lam / 2, fit_intercept=False, tol=1e-12).fit(X, y).coef_
            for lam in [first + 1e-3, first - 1e-3, second + 1e-3, second - 1e-3]
        )
        assert [np.count_nonzero(w) for w in (none, one, still, two)] == [0, 1, 1, 2]
        assert q.at("first_weight", lam=second + 1e-3) == pytest.approx(still.sum())
        q.expect(second_feature=str(np.flatnonzero((two != 0) & (one == 0)).item() + 1))


def test_tolerant_loss():
    def slopes(X, y, w, tau):
        return gradient(lambda v: np.mean(np.maximum(abs(X @ v - y) - tau, 0) ** 2), w)

    def gaps(g, w, lam):
        # The slopes of the penalty to either side are the ends of its interval of subgradients.
        def penalty(v):
            return lam * abs(v[1:]).sum()

        steps = 1e-6 * np.eye(len(w))
        ends = [[(penalty(w + e) - penalty(w)) / e.sum() for e in s * steps] for s in (-1, 1)]
        return abs(g + np.clip(-g, *ends))

    for q in each(3, 4, 3):
        q.agrees("tolerant_gradient", slopes)
        q.agrees("kkt_gaps", gaps)


def test_gauge():
    for q in each(3, 5):
        x, y, tests, truth = q.given.values()
        robust, ones = QuantileRegressor(alpha=0).fit(x[:, None], y), np.ones(40)
        rows = np.r_[np.c_[x, ones, -ones], np.c_[-x, -ones, -ones]]
        *minimax, band = optimize.linprog([0, 0, 1], rows, np.r_[y, -y], bounds=(None, None)).x
        lines = {"1": [*robust.coef_, robust.intercept_], "2": np.polyfit(x, y, 1), "inf": minimax}
        best = min(lines, key=lambda p: abs(np.polyval(lines[p], tests) - truth).mean())
        q.expect(robust_slope=robust.coef_[0], narrowest_band=band, best_power=best)


def test_prediction_from_a_density():
    for q in each(4, 1):
        k, j = q.between(r"c\,(", "qquad")
        width, height = q.between(r"\le x \le", "text"), q.between(r"\le y \le", "$$")

        def shape(y, x=1.3, k=k, j=j):
            return k * x + j * y**2

        area = integrate.quad(shape, 0, height)[0]
        best = least(
            lambda h, b=height: integrate.quad(lambda y: (y - h) ** 2 * shape(y), 0, b)[0], 0, 5
        )
        q.expect(constant=1 / integrate.dblquad(shape, 0, width, 0, height)[0])
        assert q.at("conditional", x=1.3, y=0.4) == pytest.approx(shape(0.4) / area)
        assert q.at("best_prediction", x=1.3) == pytest.approx(best)


def test_two_instruments():
    for q in each(4, 2):
        a, b, rho = q.between("deviations are", "We blend")
        sources = np.array([[a, 0], [b * rho, b * np.sqrt(1 - rho**2)]])  # of independent noise

        def variance(t, sources=sources):
            return np.sum(([t, 1 - t] @ sources) ** 2)

        t, margin = least(variance, -2, 2), q.between("no more than", "to each")
        assert q.at("blend_variance", t=0.3) == pytest.approx(variance(0.3))
        N = next(N for N in count(1) if 1.96 * np.sqrt(variance(t) / N) <= margin)
        q.expect(best_blend=t, pairs_needed=N)


def test_wind_farm():
    for q in each(4, 3):
        N, _, squares = q.between("survey has", "Find")
        a, b = q.between("proportional to", "Find")
        v = np.linspace(1, 9, int(N))
        v *= np.sqrt(squares / (v @ v))

        def loss(theta, v=v):
            return -stats.rayleigh.logpdf(v, scale=np.sqrt(theta / 2)).sum()

        theta = least(loss, 10, 200)
        assert q.at("loss_slope", theta=20) == pytest.approx(gradient(loss, [20])[0] / N)
        q.expect(most_likely=theta, standard_error=hessian(loss, [theta], 0.01).item() ** -0.5)
        posterior = least(lambda t, a=a, b=b: loss(t) - a * np.log(t) - b / t, 10, 200)
        q.expect(most_probable=posterior)


def test_pumps():
    def loss(X, times, failed, w):
        given = times, 0, np.exp(-X @ w)
        return -np.where(failed, stats.expon.logpdf(*given), stats.expon.logsf(*given)).mean()

    def errors(X, times, failed, w):
        H = hessian(lambda v: len(X) * loss(X, times, failed, v), w, 1e-3)
        return np.sqrt(np.diag(np.linalg.inv(H)))

    for q in each(4, 4, 2):
        q.agrees("lifetime_loss", loss)
        q.agrees("lifetime_errors", errors, rtol=1e-4)


def test_delivery_times():
    for q in each(4, 5):
        v = q.given["minutes"]
        fits = {
            "gaussian": (stats.norm, stats.norm.fit(v)),
            "laplace": (stats.laplace, stats.laplace.fit(v)),
            "lognormal": (stats.lognorm, stats.lognorm.fit(v, floc=0)),
        }
        scores = {name: family.logpdf(v, *w).sum() for name, (family, w) in fits.items()}
        best = max(scores, key=scores.get)
        q.expect(log_likelihoods=list(scores.values()), best_family=best)
        q.expect(promise=fits[best][0].isf(0.01, *fits[best][1]), rtol=2e-4)


def test_smudged_printout():
    for q in each(5, 1):
        x, slope = q.between("| $x_i$", "\n"), q.between("$w_1 =", "$")
        r = np.r_[q.between("| $r_i$", "\n"), q.parts["lost_residuals"].right_answer()]
        fit = stats.linregress(x, 7 + slope * x - r)
        assert (fit.intercept, fit.slope) == pytest.approx((7, slope))
        q.expect(slope_error=fit.stderr, r_squared=fit.rvalue**2)


def test_change_of_sign():
    for q in each(5, 2):
        a, b, c, *Xty = q.between(r"$$\sum", "$$")
        X = np.linalg.cholesky([[a, c], [c, b]]).T
        y, sigma = np.linalg.solve(X.T, Xty), q.between(r"\sigma =", "$")
        alone, both = (LinearRegression(fit_intercept=False).fit(F, y).coef_ for F in (X[:, :1], X))
        assert both[0] < 0 < alone[0]
        q.expect(rooms_alone=alone[0], both_weights=both)
        variance = np.sum((sigma * np.linalg.pinv(X)[0]) ** 2)
        assert q.at("weight_variance", S=c) == pytest.approx(variance)


def test_noise_floor():
    for q in each(5, 3):
        y, start = q.between("synthetic targets", "by"), q.between("from $w_0 =", "$")
        pairs = (y[:, None] + y).ravel() / 2  # the means of all 25 batches of two
        gap = np.mean((start - 0.3 * 2 * (start - pairs) - y.mean()) ** 2)
        assert q.at("expected_gap", alpha=0.3, m=2) == pytest.approx(gap)
        rate, goal = q.between(r"For $\alpha =", "$"), q.between("value at most", "\n")
        noise = np.var(2 * (start - y))
        floor = np.sum(rate**2 * noise * (1 - 2 * rate) ** np.arange(0, 400, 2))
        q.expect(gradient_noise=noise, batch_size=next(m for m in count(1) if floor / m <= goal))


def test_quotes():
    def remoteness(X, new):
        # How the predictions respond to each target, squared and summed.
        fits = LinearRegression().fit(X[:, 1:], np.eye(len(X)))
        return (fits.predict(new[:, 1:]) ** 2).sum(axis=1)

    def quotes(X, y, new, t):
        model, freedom = LinearRegression().fit(X[:, 1:], y), X.shape[0] - X.shape[1]
        assert t == round(stats.t.ppf(0.975, freedom), 3)
        variance = np.sum((model.predict(X[:, 1:]) - y) ** 2) / freedom
        return model.predict(new[:, 1:]) + t * np.sqrt(variance * (1 + remoteness(X, new)))

    for q in each(5, 4, 3):
        q.agrees("remoteness", remoteness)
        q.agrees("quotes", quotes)


def test_missing_feature():
    def fitted(F, y, extra):
        model = LinearRegression().fit(np.c_[F, extra(*F.T)], y)
        return lambda new: model.predict(np.c_[new, extra(*new.T)])

    extras = {
        "none": lambda a, b: 0 * a,
        "x1 squared": lambda a, b: a * a,
        "x2 squared": lambda a, b: b * b,
        "product": lambda a, b: a * b,
    }
    for q in each(5, 5):
        F, y, tests, truth = q.given.values()
        models = {name: fitted(F, y, extra) for name, extra in extras.items()}
        errors = {name: np.sqrt(np.mean((h(tests) - truth) ** 2)) for name, h in models.items()}
        best, x = min(errors, key=errors.get), q.between("uses $x =", "top")
        rise = np.diff(models[best](np.array([x, x + 1]))).item()
        q.expect(plain_rmse=errors["none"], third_feature=best, extra_harvest=rise)


@pytest.mark.parametrize("sheet", range(1, 6))
def test_no_two_listed_mistakes_give_the_same_value(sheet):
    for q in (q for number in range(1, 6) for q in each(sheet, number)):
        for name, part in q.parts.items():
            values = part.mistakes.values() if isinstance(part, Value) else []
            pairs = ((a, b) for a, b in combinations(values, 2) if np.size(a) == np.size(b))
            assert not any(np.allclose(a, b, 1e-4) for a, b in pairs), name
