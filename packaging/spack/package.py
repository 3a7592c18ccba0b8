"""A Spack recipe for omprr's tarball. docs/reference/installing.md says how to use it."""

import os

from spack.package import Prefix, Spec, install_tree, license, requires, version
from spack_repo.builtin.build_systems.generic import Package


class Omprr(Package):
    """Records OpenMP target kernels, replays them, and compares their outputs bit for bit."""

    # There is no public download, so Spack takes the tarball from the current folder.
    url = f"file://{os.getcwd()}/omprr.tar.gz"
    manual_download = True

    license("Apache-2.0 AND LGPL-3.0-or-later")

    # Its checksum depends on the toolchain that built it, so install with --no-checksum.
    version("0.1.0", url=url)

    requires("platform=linux", msg="omprr is built for Linux")
    requires("target=x86_64:", msg="omprr is built for x86-64")

    def install(self, spec: Spec, prefix: Prefix) -> None:
        """Copies the tree, which needs only glibc 2.28 and works in any folder."""
        install_tree(".", prefix)
