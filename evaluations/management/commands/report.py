from argparse import ArgumentParser
from typing import Any

from evaluations.exchange.rating_rows import read_ratings
from evaluations.management.base import FileCommand
from evaluations.stats.agreement import Level, level_of_values
from evaluations.stats.ratings import Ratings, summary
from evaluations.stats.verdicts import best_first, pair_verdict


class Command(FileCommand):
    help = "Agreement, means and paired tests for rows of text_id, system, rater, criterion, value."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--level", choices=list(map(str, Level)), help="default: from the values"
        )
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, level: str | None, **options: Any) -> None:
        criteria = {}
        for name, given in read_ratings(self.read_table(options)).items():
            ratings = Ratings(given)
            criteria[name] = ratings, Level(level) if level else level_of_values(ratings.values)
        if options["json"]:
            self.print_json({"criteria": {name: summary(*each) for name, each in criteria.items()}})
        else:
            for name, each in criteria.items():
                self._describe(name, *each)

    def _describe(self, name: str, ratings: Ratings, level: Level) -> None:
        alpha, ranking, write = ratings.alpha(level), ratings.ranking(), self.stdout.write
        write(f"{name}: {len(ratings.given):,} ratings by {len(ratings.raters):,} raters")
        agreement = f"undefined, because {alpha.why_undefined}"
        if alpha.value is not None:
            agreement = _estimate(alpha.value, alpha.interval)
        write(f"  Krippendorff's alpha ({level}): {agreement}")
        for system, mean in best_first(ranking.means).items():
            write(f"  {_estimate(mean.value, mean.interval)}  n={mean.n}  {system}")
        differing = [pair for pair in ranking.pairs if pair.differs]
        write(f"  {len(differing)} of {len(ranking.pairs)} pairs differ (Holm; higher is ahead)")
        for pair in differing:
            write(f"    {pair_verdict(pair)} (n={pair.test.difference.n}, p={pair.p_holm:.4f})")


def _estimate(value: float | None, interval: tuple[float, float] | None) -> str:
    return f"{value:.3f}" + (" [{:.3f}, {:.3f}]".format(*interval) if interval else "")
