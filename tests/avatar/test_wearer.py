import pytest

from arfx import Scene
from arfx.avatar.wearer import Wearer

LOST = None, True


@pytest.fixture
def play(make_face):
    """Each shot lasts two seconds and gives (x, distance) by id. At its end: whose face is the
    wearer's, and whether the picture must be obscured."""

    def run(*shots):
        wearer, ends = Wearer(), []
        for number, shot in enumerate(shots):
            faces = tuple(make_face(id=id, place=(x, 0, -far)) for id, (x, far) in shot.items())
            for time in 0, 0.5, 1, 1.5:
                face = wearer.find(Scene(320, 240, 2 * number + time, faces))
            ends.append((face and face.id, wearer.exposed))
        return ends

    return run


def test_someone_beside_the_wearer_is_not_taken_for_them(play):
    left, right = (-0.15, 0.6), (0.2, 0.7)
    ends = play({0: left, 1: right}, {0: left}, {}, {2: right}, {3: left})
    assert ends == [(0, False), (0, False), LOST, LOST, (3, False)]


def test_the_loss_of_someone_beside_the_wearer_obscures_the_picture_at_first(make_face):
    wearer, faces = Wearer(), (make_face(), make_face(id=1, place=(0.2, 0, -0.7)))
    wearer.find(Scene(320, 240, 0, faces))
    assert wearer.find(Scene(320, 240, 0.1, faces[:1])) is faces[0]
    assert wearer.exposed


def test_a_wearer_who_is_lost_close_to_the_lens_is_found_on_sitting_back(play):
    assert play({0: (0, 0.6)}, {0: (0, 0.2)}, {}, {1: (0, 0.6)})[2:] == [LOST, (1, False)]


def test_a_wearer_who_comes_back_from_across_the_room_is_found(play):
    ends = play({0: (0, 0.6)}, {}, {1: (0.5, 3)}, {1: (0, 0.7)}, {}, {2: (0, 0.7)})
    assert ends[1:] == [LOST, LOST, (1, False), LOST, (2, False)]


def test_a_wearer_who_walks_past_a_poster_is_still_the_wearer(play):
    poster = {1: (0.8, 2)}
    assert play({0: (0, 0.6)} | poster, {0: (0, 3)} | poster, poster)[1:] == [(0, False), LOST]


def test_someone_who_leans_in_does_not_uncover_a_wearer_who_is_then_lost(play):
    seat, near = (-0.15, 0.6), {1: (0.1, 0.4)}
    ends = play({0: seat}, {0: seat} | near, near, {2: seat} | near)
    assert [exposed for _, exposed in ends] == [False, False, True, False]


def test_the_wearer_takes_over_from_a_poster_and_back_from_a_passer_by(play):
    seat = {1: (0, 0.6)}
    ends = play({0: (0.8, 2)}, {0: (0.8, 2)} | seat, seat, seat | {2: (0.25, 0.4)}, seat)
    assert ends == [(0, False), (1, False), (1, False), (2, False), (1, False)]
