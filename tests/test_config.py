import pytest
from support import CHECKOUT

from proteinreg.benchmark.config.loading import PRESETS, load_config, read_yaml, workflow_config
from proteinreg.benchmark.config.sources import source
from proteinreg.errors import InputError


def test_config_yaml_is_the_defaults_with_other_data_and_the_tuned_settings():
    shipped, defaults = load_config(read_yaml(CHECKOUT / "config.yaml")), load_config({})
    tuned = {method: load_config({"preset": "scop167-tuned"}).settings[method] for method in defaults.methods}
    changes = {"data": {"source": "scop167-rebuilt"}, "extension": {"database": "swissprot"}, "settings": tuned}
    assert shipped.described() == load_config(changes).described()
    assert (defaults.data.source, defaults.extension.database, defaults.tunes) == ("astral-1.67", "uniref50", True)
    assert not shipped.tunes


@pytest.mark.parametrize(
    ("config", "comparable"),
    [
        ({}, True),
        ({"preset": "paper"}, True),
        ({"preset": "scop167-rebuilt"}, True),
        ({"preset": "demo"}, False),
        ({"preset": "scop167-rebuilt", "data": {"only": "c.47.1.10"}}, False),
        ({"data": {"tasks": "fold_tasks_86"}}, False),
        ({"data": {"tasks": "families"}}, False),
        ({"data": {"tuning_tasks": 10}}, False),
        ({"data": {"per_class": 20}}, False),
        ({"training": {"epochs": 30}}, False),
    ],
)
def test_only_the_papers_tasks_and_schedule_are_comparable_to_it(config, comparable):
    assert load_config(config).comparable_to_paper == comparable


@pytest.mark.parametrize("name", sorted(path.stem for path in PRESETS.glob("*.yaml")))
def test_presets_are_valid(name):
    assert load_config({"preset": name}).preset == name


def test_one_method_can_have_its_own_augmentation():
    config = load_config({"augment": False, "augment_by_method": {"sn_proj": True, "pgd_l2": [True, False]}})
    variants = [config.plan(method).variants for method in ("none", "sn_proj", "pgd_l2")]
    assert variants == [["plain"], ["augmented"], ["plain", "augmented"]]


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({"method": ["none"]}, "method: unknown key. Did you mean 'methods'?"),
        ({"training": {"epoch": 3}}, "training.epoch: unknown key. Did you mean 'epochs'?"),
        ({"training": {"epochs": 0}}, "training.epochs: should be greater than or equal to 1, not 0"),
        ({"training": {"epochs": True}}, "training.epochs"),
        ({"training": {"learning_rate": float("nan")}}, "training.learning_rate"),
        ({"training": {"substitution_rate": 1.5}}, "training.substitution_rate"),
        ({"training": 3}, "training: should hold keys and values"),
        ({"methods": ["adv_penalty+sn_prj"]}, "unknown method 'sn_prj'. Did you mean 'sn_proj'?"),
        ({"methods": ["esm2:phmmer"]}, "cannot be combined"),
        ({"methods": ["pgd_l2+pgd_linf"]}, "only one part"),
        ({"methods": ["none", "none"]}, "listed twice"),
        ({"methods": []}, "methods"),
        ({"grids": {"sn_pro": {"tau": [1]}}}, "Did you mean 'sn_proj'?"),
        ({"grids": {"sn_proj": {"taus": [1]}}}, "grids.sn_proj: unknown setting 'taus'. Did you mean 'tau'?"),
        ({"grids": {"sn_proj": {"tau": [1, -1]}}}, "grids.sn_proj.tau: Input should be greater than 0, not -1"),
        ({"grids": {"svm_rbf": {"k": [9]}}}, "grids.svm_rbf.k"),
        ({"settings": {"sn_proj": {"plain": {}}}}, "needs a value for tau"),
        ({"settings": {"sn_proj": {"tau": 1}}}, "'plain' or 'augmented'"),
        ({"data": {"negatives": "families"}}, "data.negatives: should be 'family' or 'ratio'"),
        ({"methods": "deform_penalty"}, "deform_penalty is for images"),
        ({"tuning": {"strategy": "sweep"}}, "sweep is for images"),
        ({"images": {"subsets": 1}, "methods": "phmmer"}, "phmmer is for proteins"),
        ({"images": {"validation_size": 0}}, "cannot be tuned"),
        ({"images": {"dataset": "digits"}, "training": {"standardization": "fixed"}}, "only for mnist and cifar10"),
        (
            {"images": {"validation_size": 0}, "tuning": {"strategy": "sweep"}, "training": {"validate_every": 5}},
            "validate_every needs validation images",
        ),
        ({"images": {"train_size": "half"}}, "images.train_size: should be 'all'"),
        ({"tasks_per_job": 0}, "tasks_per_job: should be greater than or equal to 1"),
        ({"redo": "sn_prj/c.2.1.4"}, "redo: 'sn_prj' is not among the methods"),
        ({"data": {"only": []}}, "data.only"),
        ({"device": "gpu"}, "device: should be auto, cpu, cuda"),
        ({"benchmark": "../up"}, "benchmark: names a folder"),
        ({"preset": "dmeo"}, "Did you mean 'demo'?"),
    ],
)
def test_a_mistake_is_named(config, words):
    with pytest.raises(InputError) as error:
        load_config(config)
    assert words in str(error.value)


def test_values_may_come_as_text_from_the_command_line():
    config = load_config({"methods": "none,sn_proj", "augment": False, "grids": {"sn_proj": {"tau": ["1e-1", "2"]}}})
    assert config.methods == ["none", "sn_proj"]
    assert config.plan("sn_proj").variants == ["plain"]
    assert config.plan("sn_proj").grid["tau"] == [0.1, 2.0]


def test_a_config_lies_over_its_preset():
    config = load_config({"preset": "demo", "training": {"epochs": 2}, "data": None})
    assert (config.benchmark, config.training.epochs, config.training.channels) == ("demo", 2, 16)
    assert config.data.source == "starter"


def test_the_folders_config_lies_under_changes_but_not_under_another_kind(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    changes = {"images": {"subsets": 2}}
    (tmp_path / "config.yaml").write_text("gan: {epochs: 3}")
    assert workflow_config(changes, own_folder=True).gan.epochs == 3
    (tmp_path / "config.yaml").write_text("training: {channels: 8}")
    assert workflow_config(changes, own_folder=True).kind == "images"


def test_a_combination_takes_its_parts_grids_and_starts_from_their_results():
    config = load_config({"methods": ["sn_proj", "adv_penalty+sn_proj"], "grids": {"sn_proj": {"tau": [4]}}})
    assert config.plan("adv_penalty+sn_proj").grid["tau"] == [4]
    assert config.tuned_before("adv_penalty+sn_proj") == ["sn_proj"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_config_may_be_saved_on_windows(tmp_path, encoding):
    (tmp_path / "c.yaml").write_bytes("note: Håndstad\r\nseed: 3\r\n".encode(encoding))
    assert read_yaml(tmp_path / "c.yaml") == {"note": "Håndstad", "seed": 3}


@pytest.mark.parametrize(
    ("text", "words"),
    [("seed: 1\nseed: 2", "line 2: 'seed' is set twice"), ("a:\n\tb: 1", "line 2"), ("- a", "key: value")],
)
def test_bad_yaml_is_explained(tmp_path, text, words):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(InputError, match=words):
        read_yaml(tmp_path / "c.yaml")


def test_sources_are_names_addresses_or_paths(tmp_path):
    assert "scop167-superfamily" in source("astral-1.67", "key").advice
    assert source("http://127.0.0.1/a/x.fa", "key").path != source("http://127.0.0.1/b/x.fa", "key").path
    assert source(tmp_path.as_uri(), "key").path == str(tmp_path)
    with pytest.raises(InputError, match=r"data\.source: uniref5 is no file"):
        source("uniref5", "data.source")
