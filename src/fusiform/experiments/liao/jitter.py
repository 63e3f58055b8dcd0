"""Table 4: accuracy when the faces are shifted, enlarged and turned."""

from fusiform.experiments.liao.verification import baseline_row, method, model_rows
from fusiform.experiments.reproduction import charts
from fusiform.experiments.reproduction.context import Context
from fusiform.experiments.reproduction.results import Outcome


def run(context: Context) -> Outcome:
    """Measure the models and the HOG baselines on jittered LFW."""
    rows = [
        *model_rows(context, "jittered", (84.62, 86.02, 87.45)),
        baseline_row(context, "HOG, SVM: cropped, no jitter", 74.45, "cropped", "original"),
        baseline_row(context, "HOG, SVM: whole photo, no jitter", 67.32, "whole", "original"),
        baseline_row(context, "HOG, SVM: whole photo, jittered", 55.28, "whole", "jittered"),
    ]
    jitter = (
        "Test photos are shifted by up to 40 px, enlarged by up to half and turned by up to 20°."
    )
    return Outcome(f"{jitter} {method(context)}", rows, charts.bars(rows))
