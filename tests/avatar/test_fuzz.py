def test_damaged_models_give_clear_errors(fuzz, make_figure, tmp_path):
    models = [make_figure(kind).rename(tmp_path / f"{kind}.vrm") for kind in ("1.0", "0.x", "gltf")]
    models.append(tmp_path / "a.obj")
    models[-1].write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvn 0 0 1\nf 1/1/1 2/1/1 3/1/1\n")
    assert 100 < fuzz(400, *models) < 380
