"""`hopscape study NAME`: a command for each entry of `STUDIES`."""

from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Annotated, Any

from hopscape.app.cli.experiments import Alpha, Beta, Source, experiment_of
from hopscape.app.cli.options import (
    Csv,
    Field,
    Figure,
    Json,
    Patterns,
    Radius,
    Rule,
    Seed,
    Workers,
    option,
)
from hopscape.app.cli.output import check_outputs, progress_bar, publish
from hopscape.app.studies import Study, perform, read_settings

_OPTIONS: dict[str, dict[str, Any]] = {
    "model": {
        "source": Source,
        "patterns": Patterns,
        "alpha": Alpha,
        "radius": Radius,
        "field": Field,
    },
    "beta": {"beta": Beta},
    "rule": {"rule": Rule},
    "seed": {"seed": Seed},
}


def command(study: Study) -> Callable[..., None]:
    shared = {name: kind for part in study.takes for name, kind in _OPTIONS[part].items()}
    own: dict[str, Any] = {
        one.name: Annotated[
            str | None, option(f"{one.explanation[:-1]} [default: {one.usual}].", one.name.upper())
        ]
        for one in study.settings
    }

    def run(
        figure: str | None, csv: str | None, workers: int | None, as_json: bool, **options: Any
    ) -> None:
        settings = read_settings(study, options, lambda one: f"--{one.name}")
        experiment = experiment_of(**{"source": None} | {name: options[name] for name in shared})
        check_outputs(figure=figure, csv=csv)
        with progress_bar("Measuring") as update:
            result, findings = perform(
                study, experiment, settings, workers=workers, progress=update
            )
        publish(result, findings, figure, csv, as_json)

    kinds = shared | own | {"figure": Figure, "csv": Csv, "workers": Workers, "as_json": Json}
    parameters = [
        Parameter(
            name, Parameter.KEYWORD_ONLY, default=False if kind is Json else None, annotation=kind
        )
        for name, kind in kinds.items()
    ]
    run.__doc__, run.__annotations__ = study.summary, kinds
    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    return run
