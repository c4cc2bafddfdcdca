"""What can be asked of a fit, checked before any work."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ccgtool.data.torus import Torus
from ccgtool.errors import UsageError
from ccgtool.grid.schedule import choose_torus


@dataclass(frozen=True)
class FitSettings:
    """None means: choose from the corpus, or take from the model being continued."""

    grid: tuple[int, ...] | None = None
    window: tuple[int, ...] | None = None
    kind: str | None = None  # "ccg" unless continuing
    weighting: str | None = None  # "log" unless exact or continuing
    ensemble: int | None = None
    effort: str = "normal"
    exact: bool = False
    beta: float | None = None
    alpha: float | str | None = None  # At least 1, or "learn". None is 1 unless continuing.
    holdout: float = 0.0
    seed: int = 0
    topics: bool = True  # Whether to make them, which a trial of sizes has no use for.

    def __post_init__(self) -> None:
        if self.kind == "cg" and self.alpha not in (None, 1):
            raise UsageError("`--alpha` is a prior on θ, which `--kind cg` lacks. Leave it out.")
        if self.exact and self.weighting == "log":
            raise UsageError("`--exact` fits raw counts. Leave out `--weighting log`.")
        if self.grid is not None:
            choose_torus(1, self.grid, self.window)

    def inheriting(self, **fixed: object) -> FitSettings:
        """With the values that an earlier model or embedding fixes, unless they contradict."""
        for name, value in fixed.items():
            if getattr(self, name) not in (None, value):
                raise UsageError(
                    f"`--{name}` differs from that of the grid being reused. Leave it out."
                )
        return replace(self, **fixed)  # type: ignore[arg-type]

    def on_grids_of(self, torus: Torus, kind: str, n_grids: int) -> FitSettings:
        return self.inheriting(grid=torus.grid, window=torus.window, kind=kind, ensemble=n_grids)

    def with_defaults(self) -> FitSettings:
        """With everything settled except the torus, which depends on the corpus."""
        weighting = self.weighting or ("raw" if self.exact else "log")
        return replace(
            self, kind=self.kind or "ccg", weighting=weighting, ensemble=self.ensemble or 1
        )
