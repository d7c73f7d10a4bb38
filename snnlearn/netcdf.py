"""The result file: netCDF-4, with the provenance as JSON text and a format version."""

from pathlib import Path

import xarray as xr

from snnlearn.errors import InputError
from snnlearn.files import whole_file

FORMAT_VERSION = 1


def write_netcdf(path: Path, data: xr.Dataset, provenance: str, overwrite: bool) -> None:
    stamped = data.assign_attrs(snnlearn_format_version=FORMAT_VERSION, provenance=provenance)
    encoding = {
        name: {"zlib": True, "complevel": 1} | ({"dtype": "S1"} if array.dtype == object else {})
        for name, array in data.data_vars.items()
        if array.size
    }
    with whole_file(path, overwrite) as draft:
        # Built in memory: HDF5 does not recover from a full disk in mid-write.
        draft.write_bytes(stamped.to_netcdf(engine="h5netcdf", encoding=encoding))


def read_netcdf(path: Path) -> tuple[xr.Dataset, str]:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    try:
        data = xr.load_dataset(path, engine="h5netcdf", decode_timedelta=False).drop_encoding()
    except (OSError, ValueError, KeyError):
        raise InputError(f"{path} is not a netCDF file, or is damaged.") from None
    version = data.attrs.pop("snnlearn_format_version", None)
    if version is None or "provenance" not in data.attrs:
        raise InputError(f"{path} is a netCDF file, but not a result from snnlearn.")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and this snnlearn reads up to "
            f"{FORMAT_VERSION}. Upgrade snnlearn."
        )
    return data, data.attrs.pop("provenance")
