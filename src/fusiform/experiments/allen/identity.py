"""Section 3: telling known people apart."""

from fusiform.experiments.allen import feature_sets, stimuli
from fusiform.experiments.allen.networks import described, hit_rates, identity_networks
from fusiform.experiments.reproduction import charts
from fusiform.experiments.reproduction.context import Context
from fusiform.experiments.reproduction.results import Outcome, Row


def run(context: Context) -> Outcome:
    """Measure how well the young and the old network name the people whom they know."""
    sets, rows = [feature_sets.rendered(context), *feature_sets.rendered_through_vgg16(context)], []
    for data in sets:
        for people, paper in ((data.young, 99.82), (data.old, 99.42)):
            tests = [data.tests(person) for person in range(people)]
            ours, default = (
                hit_rates(weights, tests) for weights in identity_networks(context, data, people)
            )
            usual = None if data.name == "VGG-16" else default
            rows.append(
                Row.of(f"{people} people, {data.name}", paper, ours, sum(map(len, tests)), usual)
            )
    method = f"{stimuli.CAVEAT} {described(sets)} The spread is over people."
    return Outcome(method, rows, charts.bars(rows))
