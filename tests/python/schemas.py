"""The schemas of specs/, which may refer to one another by file name."""

import json

import jsonschema
from referencing import Registry, Resource

from conftest import ROOT

SCHEMAS = {path.name: json.loads(path.read_text()) for path in (ROOT / "specs/schemas").glob("*.json")}
REGISTRY = Registry().with_resources((name, Resource.from_contents(schema)) for name, schema in SCHEMAS.items())


def validator(name):
    return jsonschema.Draft202012Validator(SCHEMAS[f"{name}.json"], registry=REGISTRY)
