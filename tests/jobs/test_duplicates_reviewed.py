import burnish

PEOPLE = [
    {"name": "Margaret Okafor", "street": "12 Mill Lane", "phone": "0113 496 0721"},
    {"name": "Tom Whitfield", "street": "4 Abbey Road", "phone": "0117 496 0333"},
    {"name": "Margret Okafor", "street": "12 Mill Ln", "phone": "01134960721"},
]


def test_a_groups_members_include_the_row_that_the_others_point_to():
    found = burnish.duplicates(PEOPLE)
    [group] = found.groups["id"]
    assert found.members.select("id", "row").rows() == [(group, 0), (group, 2)]


def test_deciding_again_gives_what_the_job_gives():
    found = burnish.duplicates(PEOPLE)
    review = found.groups.with_columns(applied=False)
    assert found.reviewed(review).table.equals(burnish.duplicates(PEOPLE, review=review).table)
    assert found.reviewed(review).merged.height == 3
