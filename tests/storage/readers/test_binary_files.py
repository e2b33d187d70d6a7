import pickle
import wave

import h5py
import numpy as np
import pytest
import pyuff
import scipy.io
import xlsxwriter
import xlwt
from nptdms import ChannelObject, TdmsWriter

from shm_gui.model.errors import InputError
from shm_gui.storage.readers import read_file

SIGNALS = np.random.default_rng(1).normal(size=(3, 40))


def timing(trace):
    return pytest.approx((trace.interval_s, trace.start_time_s))


def values(traces):
    return np.array([trace.values for trace in traces])


def test_keysight_segments_peak_detect_and_logic(read, make):
    waveforms = [(b"1", 1, [1]), (b"1", 2, [1]), (b"2", 1, [3, 2]), (b"EXT", 1, [6])]
    first, second = read(make.keysight(waveforms), ".bin").segments
    assert [trace.name for trace in first] == ["1", "2 min", "2 max"]
    assert second[0].values == pytest.approx(make.codes + 2)
    assert timing(first[0]) == (1e-6, -2e-6)


def test_rigol_counts_its_origin_the_other_way(read, make):
    ((trace,),) = read(make.keysight([(b"CH1", 0, [1])], b"RG01"), ".bin").segments
    assert timing(trace) == (1e-6, 2e-6)


@pytest.mark.parametrize(("order", "element"), [("<", "i2"), (">", "i2"), ("<", "i1")])
def test_lecroy_sequence(read, make, order, element):
    segments = read(make.lecroy(order, element, (-1e-6, -2e-6, -3e-6)), ".trc").segments
    assert np.ravel([values(each) for each in segments]) == pytest.approx(
        make.codes // 2 / 2 - 0.25
    )
    assert (segments[1][0].name, timing(segments[1][0])) == ("C3", (2.0**-20, -2e-6))


@pytest.mark.parametrize(("version", "order"), [(1, ">"), (2, "<"), (3, "<")])
def test_wfm_frames_have_their_own_trigger_offset(read, make, version, order):
    _, (second,) = read(make.wfm(version, order, (0.25, 0.5)), ".wfm").segments
    assert second.values == pytest.approx((make.codes + 1) / 2 + 0.25)
    assert timing(second) == (1e-6, -3.5e-6)


@pytest.mark.parametrize("options", [("BIN", "MSB"), ("BIN", "LSB"), ("ASCII", "MSB")])
def test_isf(read, make, options):
    ((trace,),) = read(make.isf(*options), ".isf").segments
    assert trace.values == pytest.approx((make.codes - 4) / 2 + 0.25)
    assert (trace.name, timing(trace)) == ("Ch2", (1e-6, -3e-6))


def test_rigolwfm_reads_the_same_samples_from_these_layouts(tmp_path, make):
    from RigolWFM import isf, lecroy, tek

    for module, suffix, data in [
        *((tek, "wfm", make.wfm(version)) for version in (1, 2, 3)),
        (lecroy, "trc", make.lecroy()),
        (isf, "isf", make.isf()),
    ]:
        path = tmp_path / f"a.{suffix}"
        path.write_bytes(data)
        (theirs,) = (
            each for each in module.from_file(str(path)).header.channel_data if each is not None
        )
        assert read_file(path).segments[0][0].values == pytest.approx(theirs)


@pytest.mark.parametrize("version", ["4", "5", "7.3"])
def test_matlab_versions(tmp_path, make, version):
    path, variables = tmp_path / "a.mat", {"Fs": 2e3, "acc": SIGNALS.T, "xy": np.ones(2)}
    if version == "7.3":
        make.matlab_73(path, **variables)
    else:
        scipy.io.savemat(path, variables, format=version)
    (traces,) = read_file(path).segments
    assert [trace.name for trace in traces] == ["acc 1", "acc 2", "acc 3", "xy"]
    assert values(traces[:3]) == pytest.approx(SIGNALS) and timing(traces[0]) == (5e-4, 0)


def test_matlab_structures_and_a_time_vector(tmp_path):
    run = {"time": np.arange(40) * 1e-6 - 5e-6, "ch": np.array([*SIGNALS, None], object)[:3]}
    scipy.io.savemat(tmp_path / "a.mat", {"run": run, "who": "me"})
    (traces,) = read_file(tmp_path / "a.mat").segments
    assert values(traces) == pytest.approx(SIGNALS) and timing(traces[2]) == (1e-6, -5e-6)


def test_a_matlab_element_of_no_known_type_is_refused(tmp_path, read):
    scipy.io.savemat(tmp_path / "a.mat", {"a": SIGNALS[0]})
    data = bytearray((tmp_path / "a.mat").read_bytes())
    data[-SIGNALS[0].nbytes - 7] = 0x7F
    with pytest.raises(InputError, match="corrupt at byte 176"):
        read(bytes(data), ".mat")


def test_numpy_arrays(tmp_path):
    np.save(tmp_path / "a.npy", np.column_stack([np.arange(40) / 8, *SIGNALS]))
    (traces,) = read_file(tmp_path / "a.npy").segments
    assert values(traces) == pytest.approx(SIGNALS) and timing(traces[0]) == (0.125, 0)
    np.savez(tmp_path / "b.npz", shots=[SIGNALS, 2 * SIGNALS], sample_rate_hz=1e6)
    _, second = read_file(tmp_path / "b.npz").segments
    assert values(second) == pytest.approx(2 * SIGNALS) and timing(second[0]) == (1e-6, 0)


@pytest.mark.parametrize("name", ["a.npy", "a.npz"])
def test_nothing_is_unpickled(tmp_path, monkeypatch, name):
    save = np.save if name == "a.npy" else np.savez
    save(tmp_path / name, np.array([{}, {}]))
    calls = []
    monkeypatch.setattr(pickle, "load", lambda *_, **__: calls.append(1))
    with pytest.raises(InputError, match="NumPy"):
        read_file(tmp_path / name)
    assert not calls


def test_an_array_that_claims_to_be_huge_is_refused_unread(tmp_path):
    with (tmp_path / "a.npy").open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
        np.lib.format.write_array_header_1_0(file, header)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("pitchcatch/catch", (66, 10**10), "f8", chunks=(1, 1024))
    for name, cause in [("a.npy", "not a whole"), ("a.h5", "limit")]:
        with pytest.raises(InputError, match=cause):
            read_file(tmp_path / name)


def test_tdms_groups_are_segments_and_a_cut_is_noticed(tmp_path, read):
    stated = {"wf_increment": 1e-3, "wf_start_offset": -0.5, "unit_string": "mV"}
    with TdmsWriter(tmp_path / "a.tdms") as writer:
        for group, signal in enumerate(SIGNALS):
            writer.write_segment([ChannelObject(f"run {group}", "a", signal, stated)])
    segments = read_file(tmp_path / "a.tdms").segments
    assert np.vstack([values(each) for each in segments]) == pytest.approx(SIGNALS / 1e3)
    assert timing(segments[0][0]) == (1e-3, -0.5)
    with pytest.raises(InputError, match="cut short"):
        read((tmp_path / "a.tdms").read_bytes()[:-20], ".tdms")


def test_uff_keeps_time_histories_only(tmp_path, read):
    common = {"type": 58, "binary": 0, "rsp_dir": 3, "ref_node": 1, "ref_dir": 3}
    common |= {"abscissa_spacing": 1, "orddenom_spec_data_type": 0, "ordinate_spec_data_type": 12}
    sets = [
        common
        | {"func_type": kind, "rsp_node": node, "abscissa_spec_data_type": axis}
        | {"data": SIGNALS[node - 1], "x": 1 + np.arange(40) / 4}
        for node, kind, axis in [(1, 1, 17), (2, 4, 18), (3, 1, 17)]
    ]
    pyuff.UFF(str(tmp_path / "a.uff")).write_sets(sets)
    (traces,) = read_file(tmp_path / "a.uff").segments
    assert values(traces) == pytest.approx(SIGNALS[::2]) and timing(traces[1]) == (0.25, 1)
    with pytest.raises(InputError, match="not closed"):
        read((tmp_path / "a.uff").read_bytes()[:-200], ".uff")


@pytest.mark.parametrize("width", [1, 2, 3])
def test_wav_is_scaled_to_full_scale(tmp_path, read, width):
    full = 1 << (8 * width - 1)
    codes = [code + (full if width == 1 else 0) for code in (-full, full // 2, 0, full // 4)]
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((2, width, 8000, 0, "NONE", ""))
        file.writeframes(
            b"".join(code.to_bytes(width, "little", signed=width > 1) for code in codes)
        )
    (traces,) = read_file(tmp_path / "a.wav").segments
    assert values(traces).tolist() == [[-1, 0], [0.5, 0.25]] and timing(traces[0]) == (1 / 8000, 0)
    with pytest.raises(InputError, match="cut short"):
        read((tmp_path / "a.wav").read_bytes()[: -2 * width], ".wav")


def workbook(path, *sheets):
    book = xlwt.Workbook() if path.suffix == ".xls" else xlsxwriter.Workbook(path)
    for number, rows in enumerate(sheets):
        sheet = (book.add_sheet if path.suffix == ".xls" else book.add_worksheet)(f"S{number}")
        for row, cells in enumerate(rows, 2):
            for column, cell in enumerate(cells, 1):
                sheet.write(row, column, cell)
    book.save(path) if path.suffix == ".xls" else book.close()
    return path


@pytest.mark.parametrize("name", ["a.xlsx", "a.xls"])
def test_workbooks(tmp_path, name):
    rows = [
        ["Run 4"],
        [],
        ["Time", "a"],
        ["ms", "mV"],
        *([n / 2, v] for n, v in enumerate(SIGNALS[0])),
    ]
    (first,), _ = read_file(workbook(tmp_path / name, [["Notes"]], rows, [], rows)).segments
    assert first.values == pytest.approx(SIGNALS[0] / 1e3) and timing(first) == (5e-4, 0)
    rows[9][1] = "oops"
    with pytest.raises(InputError, match="sheet “S0”, row 12"):
        read_file(workbook(tmp_path / name, rows))
    features = [["state", "f"], [1, 0.5], [2, 0.25]]
    table = read_file(workbook(tmp_path / name, features, features))
    assert (table.states, table.values.tolist()) == (["1", "2"] * 2, [[0.5, 0.25] * 2])
