"""The tables and figures of both papers. Each experiment is a module with a `run(context)`."""

EXPERIMENTS = {
    "clutter": "Liao et al., figure 2",
    "consensus": "Liao et al., figure 3",
    "approximations": "Liao et al., table 1",
    "transfer": "Liao et al., table 2",
    "verification": "Liao et al., table 3",
    "jitter": "Liao et al., table 4",
    "rescue": "Liao et al., conclusion",
    "identity": "Allen et al., section 3",
    "familiarity": "Allen et al., section 3.1",
    "initialisation": "Allen et al., section 3.2",
    "clustering": "Allen et al., section 3.3",
    "jenkins": "Allen et al., section 3.3",
    "consolidation": "Allen et al., section 3.4",
}
