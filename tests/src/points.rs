//! Compares clouds of points, since importers split and reorder vertices.

use dollworks::math::Vec3;

/// Returns the largest distance from a point of `from` to its nearest point in `to`.
pub fn max_gap_to_nearest(from: &[Vec3], to: &[Vec3]) -> f32 {
    assert!(
        !from.is_empty() && !to.is_empty(),
        "there are no points to compare"
    );
    assert!(
        from.iter().chain(to).all(dollworks::math::is_finite),
        "a point is not a number"
    );
    let mut to = to.to_vec();
    to.sort_by(|a, b| a.y.total_cmp(&b.y));
    from.iter()
        .map(|point| distance_to_nearest(point, &to))
        .fold(0.0, f32::max)
}

/// Searches up and then down from the point's height, until the height alone rules out the rest.
fn distance_to_nearest(point: &Vec3, sorted_by_y: &[Vec3]) -> f32 {
    let (below, above) =
        sorted_by_y.split_at(sorted_by_y.partition_point(|other| other.y < point.y));
    let mut nearest = f32::INFINITY;
    for side in [
        &mut above.iter() as &mut dyn Iterator<Item = &Vec3>,
        &mut below.iter().rev(),
    ] {
        for other in side {
            if (other.y - point.y).abs() >= nearest {
                break;
            }
            nearest = nearest.min((other - point).norm());
        }
    }
    nearest
}

/// Returns the Hausdorff distance between two clouds: the larger [`max_gap_to_nearest`] of the two
/// directions.
pub fn cloud_distance(a: &[Vec3], b: &[Vec3]) -> f32 {
    max_gap_to_nearest(a, b).max(max_gap_to_nearest(b, a))
}

/// Returns the largest distance between two points that have the same index in `a` and `b`.
pub fn max_pairwise_gap(a: &[Vec3], b: &[Vec3]) -> f32 {
    assert!(
        a.len() == b.len() && !a.is_empty() && a.iter().chain(b).all(dollworks::math::is_finite)
    );
    a.iter()
        .zip(b)
        .map(|(a, b)| (a - b).norm())
        .fold(0.0, f32::max)
}

/// Asserts that the [`cloud_distance`] between two clouds is at most `millimetres`.
#[track_caller]
pub fn assert_points_within_mm(a: &[Vec3], b: &[Vec3], millimetres: f32, what: &str) {
    let apart = cloud_distance(a, b) * 1000.0;
    assert!(
        apart <= millimetres,
        "{what}: {apart:.2} mm apart, and {millimetres} are allowed"
    );
}

/// Returns where Blender puts the vertices of one of `fixtures/cases`, at 0.5 s of the body's clip.
pub fn blender_vertices(name: &str) -> Vec<Vec3> {
    read_points(crate::world::case_fixture(&format!("expected/{name}.xyz")))
}

/// Reads a text file that has the X, Y and Z of one point on each line.
pub fn read_points(path: std::path::PathBuf) -> Vec<Vec3> {
    let text = std::fs::read_to_string(path).unwrap();
    text.lines()
        .map(|line| Vec3::from_iterator(line.split_whitespace().map(|x| x.parse().unwrap())))
        .collect()
}
