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
        summaries = {}
        for name, criterion in read_ratings(self.read_table(options)).items():
            ratings = Ratings(criterion.given)
            used = Level(level or criterion.level or level_of_values(ratings.values))
            if options["json"]:
                summaries[name] = summary(ratings, used)
            else:
                self._describe(name, ratings, used, criterion.lower_is_better)
        if options["json"]:
            self.print_json({"criteria": summaries})

    def _describe(self, name: str, ratings: Ratings, level: Level, lower_is_better: bool) -> None:
        alpha, ranking, write = ratings.alpha(level), ratings.ranking(), self.stdout.write
        write(f"{name}: {len(ratings.given):,} ratings by {len(ratings.raters):,} raters")
        agreement = f"undefined, because {alpha.why_undefined}"
        if alpha.value is not None:
            agreement = _estimate(alpha.value, alpha.interval)
        write(f"  Krippendorff's alpha ({level}): {agreement}")
        for system, mean in best_first(ranking.means, lower_is_better).items():
            write(f"  {_estimate(mean.value, mean.interval)}  n={mean.n}  {system}")
        differing = [pair for pair in ranking.pairs if pair.differs]
        ahead = "lower" if lower_is_better else "higher"
        write(f"  {len(differing)} of {len(ranking.pairs)} pairs differ (Holm; {ahead} is ahead)")
        for pair in differing:
            verdict = pair_verdict(pair, lower_is_better)
            write(f"    {verdict} (n={pair.test.difference.n}, p={pair.p_holm:.4f})")


def _estimate(value: float | None, interval: tuple[float, float] | None) -> str:
    return f"{value:.3f}" + (" [{:.3f}, {:.3f}]".format(*interval) if interval else "")
