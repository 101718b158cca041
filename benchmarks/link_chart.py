"""The README's chart of speed against accuracy."""

from matplotlib.figure import Figure

NAMES = {"kbgraph": "kbgraph", "medcat": "MedCAT", "mmlite": "mmlite", "mmlite-untagged": "mmlite, no tagger"}
_OFFSETS = {"mmlite": (-12, -22), "mmlite-untagged": (-12, 20)}  # The two stand side by side.


def draw_chart(rates, scores, path):
    figure = Figure(figsize=(6.4, 3.4), layout="constrained")
    axes = figure.subplots()
    for system, name in NAMES.items():
        point, colour = (rates[system], scores[system]), "#1f6feb" if system == "kbgraph" else "#6e7781"
        axes.scatter(*point, s=80, color=colour)
        label = f"{name}\n{point[0]:,.0f}/s, {point[1]:.0f}%"
        axes.annotate(
            label, point, xytext=_OFFSETS.get(system, (9, 0)), textcoords="offset points", va="center", color=colour
        )
    axes.set(xlim=(0, 1.3 * max(rates.values())), ylim=(0, 100))
    axes.set(xlabel="Unedited questions a second on one core, Neo4j included", ylabel="Phrases linked right, %")
    axes.set_title(
        "Patients' drug reviews (PsyTAR), held out. All have the same vocabulary",
        fontsize=9,
        color="#6e7781",
        loc="left",
    )
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=120)
