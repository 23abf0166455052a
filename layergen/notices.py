"""The ids of findings that come from a command's own work, and not from a lint rule."""

NOTICES: dict[str, str] = {}
STYLE_PREFIX = "oelint."
"""Starts the ids of oelint-adv's rules."""


def _notice(id: str, meaning: str) -> str:
    NOTICES[id] = meaning
    return id


ACCOUNT = _notice("account", "An account in the built image is not as the manifest has it, or cannot log in.")
BITBAKE_SETUP = _notice("bitbake-setup", "'bitbake-setup update' would drop a layer from the build.")
BOOT_FILE = _notice("boot-file", "A file of the boot partition was not built, or is not on the card.")
CONFLICT = _notice("conflict", "A file is in the way of apply, generate or remove.")
DANGLING_LINK = _notice("dangling-link", "A link points to nothing, in the manifest or in the built image.")
DEFAULT_RELEASE = _notice("default-release", "Neither the manifest nor a project names a release.")
DRIFT = _notice("drift", "The project is out of date with the manifest.")
FILE_MODE = _notice("file-mode", "A file in the built image has another mode or owner than the manifest gives it.")
FIT = _notice("fit", "The manifest's board, release, flow or machine is not the project's.")
GIT_IGNORED = _notice("git-ignored", "Git ignores a file that the build needs.")
HAND_OVER = _notice(
    "hand-over", "The project has a patch, a fragment, a tree, an append or a setting that the manifest has too."
)
HIDDEN_BY_MOUNT = _notice("hidden-by-mount", "A file in the built image lies below a mount point.")
HOST = _notice("host", "The host may not be fit to build.")
IMPORT = _notice("import", "What 'import' had to guess, or could not take along.")
IN_IMAGE = _notice("in-image", "An excluded package is in the image.")
INCOMPLETE = _notice("incomplete", "The project lacks one of its own files.")
KAS = _notice("kas", "The build is kas's, so the conf lines go through an include.")
KERNEL_CONFIG = _notice("kernel-config", "A symbol did not take effect in the built kernel.")
KICKSTART = _notice("kickstart", "wic would have no layout, or no boot files.")
LAYER_PATH = _notice("layer-path", "BitBake cannot use a layer at this path.")
LAYERS_UNLINTED = _notice(
    "layers-unlinted", "Layers outside the build directory, or repositories inside a layer, were not linted."
)
LEFT_OUT = _notice("left-out", "Build output is left out of an input directory, or a board's key on an emulator.")
LOCAL_CHANGES = _notice("local-changes", "A clone in sources/ differs from the locked commit, and setup left it so.")
MACHINE = _notice("machine", "The fragment sets MACHINE, or the boot firmware's machine is wrong or not known.")
MANIFEST = _notice("manifest", "A catalog file is wrong. As a waiver, it covers every id that starts with manifest-.")
MANIFEST_APP = _notice("manifest-app", "An app would not build, or would not install what is meant.")
MANIFEST_CLASH = _notice("manifest-clash", "Two entries, or an entry and a layer, claim one name, path or setting.")
MANIFEST_INPUT = _notice("manifest-input", "A file that the manifest names is not fit for its purpose.")
MANIFEST_KEY = _notice("manifest-key", "A key is unknown or missing.")
MANIFEST_SERVICE = _notice("manifest-service", "A service would not start as it is described.")
MANIFEST_SYNTAX = _notice("manifest-syntax", "The file is not valid YAML, or is past a limit.")
MANIFEST_UNSUPPORTED = _notice("manifest-unsupported", "The board, the flow or the release has no means for this key.")
MANIFEST_USER = _notice("manifest-user", "An account, a key or a file's owner would not work.")
MANIFEST_VALUE = _notice("manifest-value", "A value is wrong, or names a file that does not exist.")
MISSING_INTERPRETER = _notice(
    "missing-interpreter", "The built image lacks a script's interpreter or a program's loader."
)
MISSING_LIBRARY = _notice("missing-library", "A program in the built image does not find a library.")
MODEL_BATCH = _notice("model-batch", "A model's batch size is not 1, or its input has open sizes.")
MODEL_DPU = _notice("model-dpu", "A model, a DPU and the board do not fit each other.")
MODEL_FORMAT = _notice("model-format", "A model is not for the board's accelerator, or could not be checked.")
MODEL_RUNTIME = _notice("model-runtime", "A model's runtime is missing or too old, or needs more than the image has.")
MODEL_SPLIT = _notice("model-split", "A model does not, or may not, run on the accelerator in one piece.")
NAMES_UNCHECKED = _notice("names-unchecked", "The build's layers are not on disk, so names were not resolved.")
NETWORK = _notice("network", "The image's network manager would not apply an interface's settings.")
NO_EFFECT = _notice("no-effect", "As BitBake resolves the build, a key of the manifest has no effect.")
NOT_IN_IMAGE = _notice("not-in-image", "A package or a file that the manifest asks for is not in the image.")
OLD_COMPILER = _notice("old-compiler", "An app needs a newer Rust or Go than the release has.")
OTHER_MANIFEST = _notice(
    "other-manifest", "Another manifest in the project installs the same path, or gives a symbol another value."
)
OVERLAY_IN_IMAGE = _notice(
    "overlay-in-image", "The built image lacks a file of an overlay, or its .dtbo names another bitstream."
)
OVERRIDDEN = _notice("overridden", "A setting of the project's and one of the manifest's undo each other.")
PARTITION = _notice("partition", "A partition is missing from the image, is not mounted, or cannot grow.")
PIN = _notice("pin", "A layer follows a branch or a tag, and is not pinned to a commit.")
PRIVATE_INPUT = _notice(
    "private-input", "An input is private or ignored by git, so its copies are kept out of commits and diffs."
)
PRODUCTION_AUTOLOGIN = _notice("production-autologin", "A production image logs a user in without asking.")
PRODUCTION_FEATURE = _notice("production-feature", "A production image has a feature that is for debugging.")
PRODUCTION_KEY = _notice("production-key", "A production image holds a private key.")
PRODUCTION_PASSWORD = _notice("production-password", "A production image has an empty or a vendor's password.")
PRODUCTION_ROOT_SSH = _notice("production-root-ssh", "In a production image, root can log in over ssh by password.")
PRODUCTION_SERVER = _notice("production-server", "A production image has a debug server.")
PRODUCTION_UNPINNED = _notice("production-unpinned", "A production image is built from a source that is not pinned.")
RECORD = _notice("record", "What the record says, or that there is none.")
RELEASE = _notice("release", "The release is not known, so only faults of every release are reported.")
ROOT_SIZE = _notice("root-size", "The root file system does not fit its partition.")
SERVICE_DISABLED = _notice("service-disabled", "The built image does not start a service at boot.")
SERVICE_PROGRAM = _notice("service-program", "The built image lacks a service's program, or it is not executable.")
SERVICE_USER = _notice("service-user", "The built image lacks a service's user.")
STALE_IMAGE = _notice("stale-image", "The manifest or an input file has changed since the image was built.")
STYLE_UNCHECKED = _notice("style-unchecked", "--style needs oelint-adv, which is not installed.")
UNREADABLE = _notice("unreadable", "A file cannot be read.")
UNRESOLVED = _notice("unresolved", "BitBake cannot parse the layers or resolve the image.")
UNVERIFIED = _notice("unverified", "The catalog's fact is not verified for this release.")
VARIANT = _notice("variant", "BitBake would not build a variant as the manifest has it.")
VOLATILE_STATE = _notice("volatile-state", "A read-only system has no partition on which to keep its state.")
WRONG_MACHINE = _notice("wrong-machine", "An ELF file is for another processor than the target's.")
