"""Packages that a recipe seems to make, and does not."""

from __future__ import annotations

from collections.abc import Iterator

from layergen.bitbake import library
from layergen.bitbake.values import may_be
from layergen.diagnostics import Location
from layergen.linter.model.packages import Packages
from layergen.linter.model.recipe import RecipeModel, is_generated
from layergen.linter.rule import Context, Hit, rule
from layergen.linter.subjects import PackageUses


def why_empty(package: str, context: Context) -> tuple[str, str] | None:
    """Why a package that is named after a recipe is not made, and the fix."""
    models = context.models.named_like(package)
    reasons = [None if is_generated(model.recipe) else _why_not_made(package, model) for model in models]
    if not reasons or not all(reasons) or not context.names_in_sight.has_one_provider(package):
        return None
    return reasons[0]


def _is_placeholder(model: RecipeModel) -> bool:
    """A recipe with nothing in it is there for a bbappend or a global class to fill."""
    has_content = any(map(model.values.has, ("SRC_URI", "do_install", "PACKAGES")))
    return not (has_content or model.recipe.inherits or any(model.values.packages_of("RDEPENDS")))


def _why_no_files(package: str, model: RecipeModel, packages: Packages) -> tuple[str, str] | None:
    values, name = model.values, model.recipe.path.name
    filled = [each.text for each in packages.listed if each.is_known and each.text != package]
    if not packages.may_make(package):
        filled = [each for each in filled if packages.may_fill(each)] or filled
        return (
            (f"{name} makes no package {package}", f"name one of its packages: {', '.join(filled[:8])}")
            if package == model.name
            else None
        )
    if (
        packages.may_fill(package)
        or values.text("ALLOW_EMPTY", package)
        or values.text("ALLOW_EMPTY")
        or package.endswith(("-src", "-locale"))
    ):
        return None
    filled = [each for each in filled if packages.may_fill(each)]
    said = f"its files go into {', '.join(filled[:8])}" if filled else f"{name} installs nothing"
    return (
        f"the package {package} is empty, and so is not made: {said}",
        f'name a package that has files, or set ALLOW_EMPTY:{package} = "1"',
    )


def _why_not_made(package: str, model: RecipeModel) -> tuple[str, str] | None:
    values, name = model.values, model.recipe.path.name
    provided = (word for each, _, _ in values.packages_of("RPROVIDES") for word in values.words("RPROVIDES", each))
    if (
        not model.recipe.complete
        or values.has("PACKAGES_DYNAMIC")
        or any(may_be(word.text, package) for word in provided)
    ):
        return None
    if package == model.name and not model.is_packaged:
        return f"{name} makes no packages: its packaging is switched off", "name it in DEPENDS or EXTRA_IMAGEDEPENDS"
    if package == model.name and any("image" in each for each in model.classes) and not values.has("do_install"):
        is_image = library.is_image(model.recipe.path) and not library.is_packagegroup(model.recipe.path)
        return (
            (f"{package} is an image, and no package", "require its recipe, or list its packages") if is_image else None
        )
    if _is_placeholder(model) or (packages := model.packages) is None or values.is_written_by_python("PKG"):
        return None
    return _why_no_files(package, model, packages)


@rule("empty-package", PackageUses, fix="name a package that the recipe fills")
def empty_package(source: PackageUses, context: Context) -> Iterator[Hit]:
    """A package is asked for that its recipe does not make.

    An empty package is not written, and a recipe's name need not be that of a package. The build gets as
    far as do_rootfs, which fails with "Unable to find a match" or "nothing provides".
    """
    for package, place in source.uses:
        if (fault := why_empty(package, context)) and _counts(source, place, context):
            yield Hit(place, *fault)


def _counts(source: PackageUses, place: Location, context: Context) -> bool:
    """RDEPENDS counts only for a package that is itself made, for the target."""
    if source.recipe is None:
        return True
    model = context.models.of(source.recipe)
    words = (word for word in source.recipe.words("RDEPENDS") if word.location == place)
    owner = next((word.setting.name.overrides[0] for word in words), None)
    return owner is None or (model.is_for_target and model.is_packaged and model.surely_makes(owner))
