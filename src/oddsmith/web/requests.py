"""Checking the arguments that a page sends, against the annotations of the function that will get them."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, get_type_hints

from pydantic import BaseModel, ValidationError, create_model

from oddsmith.web.replies import Notice, RefusedError

T = TypeVar("T")


def call(function: Callable[..., T], body: bytes) -> T:
    """Call `function`, or a method, with the keyword arguments in the JSON object `body`."""
    try:
        arguments = _model(getattr(function, "__func__", function)).model_validate_json(body)
    except ValidationError as error:
        first = error.errors()[0]
        hint = ": ".join([*map(str, first["loc"]), first["msg"]])
        raise RefusedError(Notice("the request is not well formed", hint), 400) from None
    return function(**dict(arguments))


@cache
def _model(function: Callable[..., Any]) -> type[BaseModel]:
    types, parameters = get_type_hints(function), inspect.signature(function).parameters
    fields: dict[str, Any] = {
        name: (types[name], ... if parameter.default is parameter.empty else parameter.default)
        for name, parameter in parameters.items()
        if name != "self"
    }
    return create_model(function.__name__, **fields)
