# Reads and checks the config, and gives the rules their helpers: `settings`, `policy`, `copies`, `figure`, `publish`.
import sys
from pathlib import Path

from netgain.analyses.survival.settings import horizon_words
from netgain.config.load import check_config, read_yaml
from netgain.pipeline.call import Call
from netgain.pipeline.resources import threads_for
from netgain.release.folders import copies, is_shared

CALL = Call(workflow)

# A user's --configfile stands alone: Snakemake would merge it into the demo's analyses.
if not workflow.overwrite_configfiles and (Path("config/config.yaml").exists() or not config):
    with CALL.reading_config():
        read_yaml("config/config.yaml")

    configfile: "config/config.yaml"


with CALL.reading_config():
    CONFIG = check_config(config, CALL.root, workflow.configfiles)
    CONFIG["figures"]["labels"] = CONFIG["labels"]
    settings = CALL.settings_files(CONFIG)

SEED = CONFIG["seed"]
STAND_IN = CONFIG["derived"]["synthetic"]  # the cohort is made by this run
SYNTHETIC = CONFIG["derived"]["simulated"]  # that, or it is one of our simulated files
HAS_BASELINE = bool(CONFIG["cohort"] and CONFIG["baseline"])
FIGURES = CONFIG["figures"]
HORIZON = horizon_words(CONFIG["cohort"])
COHORT_FIGURES = FIGURES | {"horizon": HORIZON}
PUBLISHED = []
POLICIES = {}


wildcard_constraints:
    name="[a-z][a-z0-9_]*",


def pick(section, *keys):
    """Those keys of a config section, so that an edit of any other does not rerun the step."""
    return {key: CONFIG[section][key] for key in keys}


def policy(kind, *, exact):
    """The input `policy` of every rule that writes under results/<kind>/.

    `exact` says that no real patient enters the section. For named analyses it says so of each name.
    """
    min_cell = CONFIG["disclosure"]["min_cell"]
    if isinstance(exact, dict):
        POLICIES.update({f"{kind}/{name}": 1 if own else min_cell for name, own in exact.items()})
        return settings.each(f"policy/{kind}", {name: {"min_cell": POLICIES[f"{kind}/{name}"]} for name in exact})
    POLICIES[kind] = 1 if exact else min_cell
    return settings(f"policy/{kind}", min_cell=POLICIES[kind])


def figure(stem):
    """A figure's files. There is always a PNG, since the report shows it."""
    return shown(copies(*(f"{stem}.{kind}" for kind in dict.fromkeys(["png", *FIGURES["formats"]]))))


def shown(paths):
    """These outputs, with those that may be shared entered in `snakemake --report` under their folder."""
    return [report(path, category=str(Path(path).parent)) if is_shared(path) else path for path in paths]


def publish(kind, *outputs, name=None, settings, synthetic, horizon=None):
    """Enter rules' outputs in the manifest and the report, whose section may also read `settings`.

    `horizon` is that of the section's risks, in words, if its outcome is a time to an event.
    """
    paths = [str(path).replace("{name}", name or "") for output in outputs for path in output]
    files = [path for path in paths if path.startswith("results/")]
    entry = {"kind": kind, "name": name, "files": files, "settings": settings, "synthetic": synthetic}
    PUBLISHED.append(entry | {"horizon": horizon, "min_cell": POLICIES[f"{kind}/{name}" if name else kind]})
    return copies(*files)


def published_files():
    return copies(*(path for section in PUBLISHED for path in section["files"]))
