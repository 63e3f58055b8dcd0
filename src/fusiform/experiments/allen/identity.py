"""Section 3: telling known people apart."""

from fusiform.experiments.allen import crowds, stimuli
from fusiform.experiments.allen.networks import described, hit_rates, networks
from fusiform.experiments.reproduction import charts
from fusiform.experiments.reproduction.lab import Lab
from fusiform.experiments.reproduction.results import Finding, Row


def run(lab: Lab) -> Finding:
    everyone, rows = [crowds.rendered(lab), *crowds.through_vgg16(lab)], []
    for crowd in everyone:
        for people, paper in ((crowd.young, 99.82), (crowd.old, 99.42)):
            tests = [crowd.tests(person) for person in range(people)]
            ours, default = (hit_rates(weights, tests) for weights in networks(lab, crowd, people))
            usual = None if crowd.name == "VGG-16" else default
            rows.append(
                Row.of(f"{people} people, {crowd.name}", paper, ours, sum(map(len, tests)), usual)
            )
    method = f"{stimuli.NOT_THEIRS} {described(everyone)} The spread is over people."
    return Finding(method, rows, charts.bars(rows))
