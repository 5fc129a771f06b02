"""Running a request on an array: the path of every call, kept short."""

from ._cache import PlanCache
from ._libraries import Array, Library, library_of
from ._recipe import Recipe, make_recipe
from ._request import Request


def recipe_for(cache: PlanCache, request: Request, library: Library, x: Array) -> Recipe:
    key = request, library.key(x)
    return cache._find(key) or cache._keep(key, make_recipe(request, library.view(x)))


def _recipe_with_out(cache: PlanCache, request: Request, library: Library, x: Array, out: Array) -> Recipe:
    same_address = library.address(out) == library.address(x)
    key = request, library.key(x), library.key(out), same_address
    return cache._find(key) or cache._keep(key, make_recipe(request, library.view(x), library.view(out), same_address))


def transform(cache: PlanCache, request: Request, x: Array, out: Array) -> Array:
    library = library_of(x)
    x = library.readable(x)
    if out is None:
        recipe = recipe_for(cache, request, library, x)
    elif library_of(out) is library:
        recipe = _recipe_with_out(cache, request, library, x, library.writable(out, "out"))
    else:
        raise TypeError(f"out must be a {library.module.__name__} array, like x")
    native, copy_dtype, result_in_copy, shape, dtype, workspace_bytes = recipe

    if copy_dtype:
        x = library.converted(x, copy_dtype)
    if out is None:
        out = x if result_in_copy else library.empty(x, shape, dtype)
    if native is None:
        out[...] = 0
    else:
        # The library's allocator knows that this memory is in use on its current stream, so it may be let go at once.
        workspace = library.export(library.empty(x, (workspace_bytes,), "uint8")) if workspace_bytes else None
        native.execute(library.export(x), library.export(out), library.stream(x), workspace)
    return out
