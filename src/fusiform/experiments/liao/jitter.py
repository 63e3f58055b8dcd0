"""Table 4: accuracy when the faces are shifted, enlarged and turned."""

from fusiform.experiments.liao.verification import baseline_row, method, model_rows
from fusiform.experiments.reproduction import charts
from fusiform.experiments.reproduction.lab import Lab
from fusiform.experiments.reproduction.results import Finding


def run(lab: Lab) -> Finding:
    rows = [
        *model_rows(lab, "jittered", (84.62, 86.02, 87.45)),
        baseline_row(lab, "HOG, SVM: cropped, no jitter", 74.45, "cropped", "original"),
        baseline_row(lab, "HOG, SVM: whole photo, no jitter", 67.32, "whole", "original"),
        baseline_row(lab, "HOG, SVM: whole photo, jittered", 55.28, "whole", "jittered"),
    ]
    jitter = (
        "Test photos are shifted by up to 40 px, enlarged by up to half and turned by up to 20°."
    )
    return Finding(f"{jitter} {method(lab)}", rows, charts.bars(rows))
