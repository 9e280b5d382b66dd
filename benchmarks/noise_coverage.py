"""On labels that are pure noise, does the estimate's 95% interval cover chance?

    python benchmarks/noise_coverage.py [--tables 100] [--jobs N] [--out DIR]

Each table has 60 rows and 2,000 columns, and is searched with all defaults. With --out, the
same command resumes.
"""

import argparse
from pathlib import Path

import pandas as pd

from feature_agents import Settings, estimate
from feature_agents.benchmark.jobs import Job, run_jobs
from feature_agents.benchmark.tables import markdown
from feature_agents.estimating import beats_no_features
from feature_env.planted import pure_noise


def measure(seed: int) -> dict[str, float]:
    problem, settings = pure_noise(60, 2_000, seed=seed).problem(), Settings(seed=seed)
    found = estimate(problem, settings)
    return {
        "score": found.score,
        "width": found.high - found.low,
        "covers": bool(found.low <= 0.5 <= found.high),
        "beats_none": bool(found.beats_none),
        "warns": not beats_no_features(problem, settings, found.run),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=100)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--out", type=Path)
    args = parser.parse_args()
    jobs = [Job({"noise": seed}, measure, (seed,)) for seed in range(args.tables)]
    runs = pd.DataFrame(run_jobs(jobs, folder=args.out, n_jobs=args.jobs))
    if "error" in runs:
        raise SystemExit(runs["error"].dropna().iloc[0])
    summary = {
        "tables": len(runs),
        "mean held-out score": runs["score"].mean(),
        "mean width": runs["width"].mean(),
        "interval covers 0.5": runs["covers"].sum(),
        "said to beat no features": runs["beats_none"].sum(),
        "fit warns": runs["warns"].sum(),
    }
    print(markdown(pd.DataFrame([summary])))


if __name__ == "__main__":
    main()
