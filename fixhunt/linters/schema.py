"""The JSON Schema of a tool spec. `python -m fixhunt.linters.schema` prints it."""

import json

from fixhunt.linters.spec import ToolSpec


def schema_text() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **ToolSpec.model_json_schema()}
    return json.dumps(schema, indent=2)


if __name__ == "__main__":
    print(schema_text())
