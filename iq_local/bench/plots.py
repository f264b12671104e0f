"""The benchmarks' pictures."""

from pathlib import Path
from statistics import median

from matplotlib.figure import Figure

from iq_local.bench.harness import Figures


def learning_curves(figures: Figures, path: Path) -> None:
    figure = Figure(figsize=(10, 4), layout="constrained")
    titles = {"recall": "Recall on unseen things", "wrong": "Wrong transfers a search"}
    for axes, (measure, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        for method, each in figures["methods"].items():
            searches, points = (
                list(map(int, each["curve"])),
                [p[measure] for p in each["curve"].values()],
            )
            [line] = axes.plot(searches, [p["value"] for p in points], marker="o", label=method)
            low, high = zip(*(p["interval"] for p in points), strict=True)
            axes.fill_between(searches, low, high, color=line.get_color(), alpha=0.12)
        axes.set(title=title, xlabel="searches", xticks=range(0, 13, 3))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")
    figure.suptitle("Simulated shoppers, not people (95% intervals)")
    figure.savefig(path, dpi=90)


def stage_times(figures: Figures, path: Path) -> None:
    stages = figures["stages"]
    bars = {
        state: {name: each[state]["median"] for name, each in stages.items() if each[state]}
        for state in ("cold", "warm")
    }
    if baseline := figures.get("baseline"):
        bars["warm"]["the papers' method"] = median(baseline["seconds"])
    seconds(bars, path)


def seconds(series: dict[str, dict[str, float]], path: Path) -> None:
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes, height = figure.subplots(), 0.8 / len(series)
    names = list({name: None for bars in reversed(series.values()) for name in bars})
    for place, (label, bars) in enumerate(series.items()):
        places = [names.index(name) - 0.4 + height * (place + 0.5) for name in bars]
        drawn = axes.barh(places, list(bars.values()), height, label=label.replace("$", r"\$"))
        axes.bar_label(drawn, fmt="%.3g", padding=2, fontsize=8)
    axes.set(yticks=range(len(names)), yticklabels=names, xscale="log", xlabel="median seconds")
    axes.margins(x=0.1)
    axes.invert_yaxis()
    axes.legend()
    figure.savefig(path, dpi=90)


PLOTS = {"users": learning_curves, "latency": stage_times}
