"""Running a request on an array: the path of every call, kept short."""

from ._cache import PlanCache
from ._descriptor import C2C, R2C
from ._libraries import Array, Library, library_of
from ._recipe import Recipe, make_recipe
from ._request import Request


def prepare(cache: PlanCache, request: Request, library: Library, x: Array, out: Array) -> tuple[Recipe, Array, Array]:
    """Return the recipe, with the arrays that it is to run on. The output is still None if it needs allocating."""
    kind = request[0].kind
    operand = library.floating(x, kind != R2C)
    if out is None and operand is not x and kind == C2C and request[1] is None:
        out = operand  # our own copy, so it can hold the result too

    in_place = out is not None and library.address(out) == library.address(operand)
    key = request, library.key(operand), None if out is None else library.key(out), in_place
    recipe = cache._find(key)
    if recipe is None:
        recipe = make_recipe(request, library.view(operand), None if out is None else library.view(out), in_place)
        cache._keep(key, recipe)
    return recipe, operand, out


def transform(cache: PlanCache, request: Request, x: Array, out: Array) -> Array:
    library = library_of(x)
    x = library.readable(x)
    if out is not None and library_of(out) is not library:
        raise TypeError(f"out must be a {library.module.__name__} array, like x")
    target = None if out is None else library.writable(out, "out")
    (native, shape, dtype, workspace_bytes), x, target = prepare(cache, request, library, x, target)

    if target is None:
        target = library.empty(x, shape, dtype)
    if native is None:
        target[...] = 0
    else:
        # The library's allocator knows that this memory is in use on its current stream, so it may be let go at once.
        workspace = library.export(library.empty(x, (workspace_bytes,), "uint8")) if workspace_bytes else None
        native.execute(library.export(x), library.export(target), library.stream(x), workspace)
    return target if out is None else out
