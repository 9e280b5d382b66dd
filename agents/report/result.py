"""All that a report shows, as plain data. Its fields are those of `result.json`.

It holds no times and no rows of the table, so the same run always gives the same file.
"""

from dataclasses import asdict, dataclass, replace
from typing import Any, Literal


@dataclass(frozen=True)
class HeldOut:
    """Scores on rows that the search never saw; see `Estimate`."""

    score: float
    low: float
    high: float
    all_features: float | None
    no_features: float
    beats_none: bool
    model: str
    method: str
    folds: int
    sizes: list[int]
    scores_by_size: list[float | None]


@dataclass(frozen=True)
class Data:
    """The table. `classes` is 0 for regression, and `notes` say what was done to it."""

    source: str | None
    target: str | None
    group: str | None
    task: str
    classes: int
    rows: int
    columns: int
    notes: list[str]


@dataclass(frozen=True)
class Search:
    """The search on all rows; see `Run`."""

    policy: str
    reward: str
    seed: int
    episodes: int
    evaluations: int
    stopped: str


@dataclass(frozen=True)
class Feature:
    """A column, or columns that go together. `stability` is the share of folds that chose it."""

    name: str
    selected: bool
    probability: float
    stability: float | None


@dataclass(frozen=True)
class Curves:
    """Means over stretches of episodes, each ending at `episode` (counted from 1)."""

    episode: list[int]
    R_m: list[float | None]
    R_g: list[float | None]
    size: list[float]


@dataclass(frozen=True)
class Frame:
    """One episode. The counts cover all features; the strings have a letter for each of the best.

    Attributes:
        main, guide: "1" for selected and "0" for not. `guide` is empty if there is none.
        lessons: "+" if the agent learned toward selecting, "-" if away from it, else ".".
    """

    episode: int
    R_m: float | None
    R_g: float | None
    main_size: int
    guide_size: int | None
    disagreements: int | None
    learners: int | None
    main: str
    guide: str
    lessons: str


@dataclass(frozen=True)
class Replay:
    """Evenly spaced episodes. `learners` names the policy's rule, where it is known."""

    guided: bool
    learners: Literal["disagreement", "everyone"] | None
    frames: list[Frame]


@dataclass(frozen=True)
class Result:
    """What a selection found.

    Attributes:
        selected: the chosen columns' names, in the table's order.
        held_out: None, like `metric`, if the run is unfinished or was not estimated.
        features: every feature, from best to worst.
    """

    status: Literal["finished", "unfinished"]
    selected: list[str]
    metric: str | None
    held_out: HeldOut | None
    data: Data
    search: Search
    features: list[Feature]
    curves: Curves
    replay: Replay

    def chosen(self) -> list[Feature]:
        """The chosen features, best first."""
        return [feature for feature in self.features if feature.selected]

    def to_dict(self) -> dict[str, Any]:
        fields = asdict(replace(self, features=[]))  # `asdict` is slow for thousands of them
        return {**fields, "features": [vars(feature).copy() for feature in self.features]}

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Result":
        replay = fields["replay"]
        return cls(
            fields["status"],
            fields["selected"],
            fields["metric"],
            fields["held_out"] and HeldOut(**fields["held_out"]),
            Data(**fields["data"]),
            Search(**fields["search"]),
            [Feature(**feature) for feature in fields["features"]],
            Curves(**fields["curves"]),
            Replay(replay["guided"], replay["learners"], [Frame(**f) for f in replay["frames"]]),
        )
