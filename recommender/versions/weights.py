"""A version's model, checked against what this release can compute."""

from catalog.text.encoder import REVISIONS
from recommender.engine.models.files import Model, load_model
from recommender.engine.models.manifest import Incompatible
from recommender.engine.ranking import contract
from recommender.models import ModelVersion
from recommender.picks import NoModel
from recommender.versions import loading, storage


def load(version: ModelVersion) -> Model:
    try:
        model = load_model(storage.fetch(version), loading.keys_of)
        contract.check(model.manifest, REVISIONS)
    except Incompatible as why:
        raise NoModel(f"{version} can't be served: {why}. Serve another version, or run `unstarred train`.") from None
    return model
