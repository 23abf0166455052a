title: Any machine of a Yocto build
kind: family
flows: [yocto]
default_release: scarthgap
images: [core-image-minimal]
