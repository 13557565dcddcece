//! Compares clouds of points, since importers split and reorder vertices.

use dollworks::math::Vec3;

/// How far the worst point of `from` is from its nearest in `to`.
pub fn reach(from: &[Vec3], to: &[Vec3]) -> f32 {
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
    let nearest = |point: &Vec3| {
        let (below, above) = to.split_at(to.partition_point(|other| other.y < point.y));
        let mut best = f32::INFINITY;
        for side in [
            &mut above.iter() as &mut dyn Iterator<Item = &Vec3>,
            &mut below.iter().rev(),
        ] {
            for other in side {
                if (other.y - point.y).abs() >= best {
                    break;
                }
                best = best.min((other - point).norm());
            }
        }
        best
    };
    from.iter().map(nearest).fold(0.0, f32::max)
}

pub fn distance(a: &[Vec3], b: &[Vec3]) -> f32 {
    reach(a, b).max(reach(b, a))
}

/// How far the worst point of `a` is from the one at the same place in `b`.
pub fn furthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    assert!(
        a.len() == b.len() && !a.is_empty() && a.iter().chain(b).all(dollworks::math::is_finite)
    );
    a.iter()
        .zip(b)
        .map(|(a, b)| (a - b).norm())
        .fold(0.0, f32::max)
}

#[track_caller]
pub fn assert_same_points(a: &[Vec3], b: &[Vec3], millimetres: f32, what: &str) {
    let apart = distance(a, b) * 1000.0;
    assert!(
        apart <= millimetres,
        "{what}: {apart:.2} mm apart, and {millimetres} are allowed"
    );
}

/// Where Blender puts the vertices of one of `fixtures/cases`, at 0.5 s of the body's clip.
pub fn expected(name: &str) -> Vec<Vec3> {
    read_points(crate::world::case(&format!("expected/{name}.xyz")))
}

pub fn read_points(path: std::path::PathBuf) -> Vec<Vec3> {
    let text = std::fs::read_to_string(path).unwrap();
    text.lines()
        .map(|line| Vec3::from_iterator(line.split_whitespace().map(|x| x.parse().unwrap())))
        .collect()
}
