//! Finds a face's eye bones, and the blend shapes (morph targets) of its expressions.
//!
//! The standard expressions have the names of VRM 1.0's presets. A VRM file says which shapes they are. On any
//! other face they are found by the names that the usual tools give their shapes.

use super::{bones::Rig, names, role::Role};
use crate::cache::Cache;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The name of the expression that shuts both eyes.
pub const BLINK: &str = "blink";
/// The expressions that turn eyes with no bones to the left, right, up and down.
pub const LOOKS: [&str; 4] = ["lookLeft", "lookRight", "lookUp", "lookDown"];

/// How far an eye turns from straight ahead, in radians.
const EYE_RANGE: f32 = 0.5;
/// The same for a VRM avatar or another anime face, whose flat eyes would otherwise leave their sockets.
const AVATAR_EYE_RANGE: f32 = 0.17;

/// For each standard expression, the ways in which faces spell it, the best first. One way has one or more
/// shapes, with spaces between. A shape's name must end in those letters, such as `Fcl_EYE_Close` in
/// "eyeclose". They cover VRoid, ARKit, Character Creator, Daz, Mixamo, Autodesk, VRChat and MikuMikuDance.
const USUAL_SHAPES: [(&str, &[&str]); 17] = [
    (
        BLINK,
        &[
            "eyeclose",
            "blinkleft blinkright",
            "blinkl blinkr",
            "blink",
            "eyesclosed",
            "leyeclose reyeclose",
            "eyeclosedleft eyeclosedright",
            "まばたき",
        ],
    ),
    (
        "blinkLeft",
        &[
            "eyeclosel",
            "blinkleft",
            "blinkl",
            "eyesclosedl",
            "leyeclose",
            "eyeclosedleft",
            "ウィンク",
        ],
    ),
    (
        "blinkRight",
        &[
            "eyecloser",
            "blinkright",
            "blinkr",
            "eyesclosedr",
            "reyeclose",
            "eyeclosedright",
            "ウィンク右",
        ],
    ),
    (
        "happy",
        &[
            "alljoy",
            "happy",
            "joy",
            "smileleft smileright cheeksquintleft cheeksquintright",
            "smilel smiler",
            "lsmileopen rsmileopen",
            "smile",
            "笑い",
        ],
    ),
    (
        "angry",
        &[
            "allangry",
            "angry",
            "anger",
            "browdownleft browdownright browsdownleft browsdownright nosesneerleft nosesneerright",
            "browdropl browdropr",
            "lbrowdown rbrowdown ldisgust rdisgust",
            "怒り",
        ],
    ),
    (
        "sad",
        &[
            "allsorrow",
            "sad",
            "sorrow",
            "frownleft frownright browinnerup",
            "frownl frownr",
            "lsad rsad lmouthsad rmouthsad",
            "困る",
        ],
    ),
    (
        "relaxed",
        &[
            "allfun",
            "relaxed",
            "fun",
            "lsmileclose rsmileclose",
            "smile",
            "smileleft smileright",
            "smilel smiler",
            "にこり",
        ],
    ),
    (
        "surprised",
        &[
            "allsurprised",
            "surprised",
            "surprise",
            "eyewideleft eyewideright eyeswideleft eyeswideright browinnerup browouterupleft browouterupright",
            "eyewidel eyewider",
            "leyeopen reyeopen lbrowup rbrowup",
            "びっくり",
        ],
    ),
    (
        "aa",
        &[
            "mtha",
            "visemeaa",
            "vaa",
            "aeaa",
            "あ",
            "jawopen",
            "mouthopen",
        ],
    ),
    ("ih", &["mthi", "visemei", "vih", "tdi", "い"]),
    (
        "ou",
        &["mthu", "visemeu", "vou", "uwu", "う", "mouthpucker"],
    ),
    ("ee", &["mthe", "visemee", "vee", "ve", "axe", "え"]),
    (
        "oh",
        &["mtho", "visemeo", "voh", "aoa", "お", "mouthfunnel"],
    ),
    (LOOKS[0], &["eyelookoutleft eyelookinright", "lookleft"]),
    (LOOKS[1], &["eyelookinleft eyelookoutright", "lookright"]),
    (LOOKS[2], &["eyelookupleft eyelookupright", "lookup"]),
    (LOOKS[3], &["eyelookdownleft eyelookdownright", "lookdown"]),
];

/// The faces, by the id of the rig and a hash of what its file declares.
static FACES: Cache<(u64, u64), FaceRig> = Cache::small("rig faces");

/// One blend shape of a body, with a weight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ShapeWeight {
    /// The mesh, as an index into the rig's bones.
    pub mesh: usize,
    /// The shape's index in that mesh.
    pub shape: usize,
    /// From 0 to 1.
    pub weight: f32,
}

/// An expression as a model's file declares it.
#[derive(Serialize, Deserialize)]
pub struct DeclaredExpression {
    /// The name of its preset in VRM 1.0, or else its own.
    pub name: String,
    /// The name of each mesh, the index of its shape, and that shape's weight from 0 to 1.
    pub shapes: Vec<(String, usize, f32)>,
    /// Whether it moves the eyelids itself, so that a blink would push them too far.
    pub stops_blinking: bool,
}

/// Some blend shapes that are set together.
#[derive(Clone)]
pub struct Expression {
    /// The name that it is asked for by.
    pub name: String,
    /// Its shapes at its full weight.
    pub shapes: Vec<ShapeWeight>,
    /// Whether it moves the eyelids itself, so that a blink would push them too far.
    pub stops_blinking: bool,
}

/// What one body's face can do.
pub struct FaceRig {
    /// The bones of its eyes.
    pub eyes: Vec<usize>,
    /// How far its eyes turn, by bones or by shapes, in radians. It is 0 if they cannot.
    pub eye_range: f32,
    /// The declared expressions, the other standard ones that it has, and then each blend shape by itself.
    pub expressions: Vec<Expression>,
}

impl FaceRig {
    /// The face of a rig. `declared` is a list of [`DeclaredExpression`] as JSON, if its file has one.
    pub fn of(rig: &Rig, declared: Option<&str>) -> Arc<Self> {
        FACES.get_or_make((rig.id, fxhash::hash64(&declared)), || {
            Self::find(rig, declared)
        })
    }

    /// The index of an expression. Letter case and separators are ignored.
    pub fn index_of(&self, name: &str) -> Option<usize> {
        index_of(&self.expressions, name)
    }

    fn find(rig: &Rig, declared: Option<&str>) -> Self {
        let mut shapes = Vec::new();
        for mesh in rig.meshes() {
            for (shape, name) in rig.blend_shapes(mesh).into_iter().enumerate() {
                shapes.push((
                    name,
                    ShapeWeight {
                        mesh,
                        shape,
                        weight: 1.0,
                    },
                ));
            }
        }
        let declared: Vec<DeclaredExpression> = declared
            .and_then(|json| serde_json::from_str(json).ok())
            .unwrap_or_default();
        let expressions = expressions(rig, declared, &shapes);

        let eyes = eye_bones(rig);
        let is_vrm = eyes
            .iter()
            .any(|&eye| rig.bones[eye].role_declared_in_file.is_some());
        let has_anime_smile = expressions
            .iter()
            .any(|expression| expression.stops_blinking);
        let eye_range = if !eyes.is_empty() && (is_vrm || has_anime_smile) {
            AVATAR_EYE_RANGE
        } else if !eyes.is_empty() || index_of(&expressions, LOOKS[0]).is_some() {
            EYE_RANGE
        } else {
            0.0
        };
        Self {
            eyes,
            eye_range,
            expressions,
        }
    }
}

fn index_of(expressions: &[Expression], name: &str) -> Option<usize> {
    let key = names::key(name);
    expressions
        .iter()
        .position(|expression| names::key(&expression.name) == key)
}

/// All the expressions of a rig that has these named `shapes`.
fn expressions(
    rig: &Rig,
    declared: Vec<DeclaredExpression>,
    shapes: &[(String, ShapeWeight)],
) -> Vec<Expression> {
    let mut expressions = Vec::new();
    let mut keys = Vec::new();
    let mut add = |name: &str, shapes: Vec<ShapeWeight>, stops_blinking: bool| {
        let key = names::key(name);
        if !shapes.is_empty() && !keys.contains(&key) {
            keys.push(key);
            expressions.push(Expression {
                name: name.into(),
                shapes,
                stops_blinking,
            });
        }
    };

    for expression in declared {
        let resolve = |(mesh_name, index, weight): &(String, usize, f32)| {
            let (_, found) = (shapes.iter()).find(|(_, found)| {
                rig.bones[found.mesh].name == *mesh_name && found.shape == *index
            })?;
            Some(ShapeWeight {
                weight: weight.clamp(0.0, 1.0),
                ..*found
            })
        };
        add(
            &expression.name,
            expression.shapes.iter().filter_map(resolve).collect(),
            expression.stops_blinking,
        );
    }

    let shapes_named = |is_wanted: &dyn Fn(&str) -> bool| -> Vec<ShapeWeight> {
        shapes
            .iter()
            .filter(|(name, _)| is_wanted(name))
            .map(|&(_, shape)| shape)
            .collect()
    };
    for (name, spellings) in USUAL_SHAPES {
        for spelling in spellings {
            let is_spelt_so =
                |shape: &str| spelling.split(' ').any(|ending| ends_in(shape, ending));
            // The smiles of anime faces shut the eyes.
            let stops_blinking = ["alljoy", "笑い"].contains(spelling);
            add(name, shapes_named(&is_spelt_so), stops_blinking);
        }
    }
    for (name, _) in shapes {
        let stops_blinking = false;
        add(name, shapes_named(&|other| other == name), stops_blinking);
    }
    expressions
}

/// Whether the last words of a shape's name, joined together, are `ending`.
fn ends_in(shape: &str, ending: &str) -> bool {
    let mut words = names::words(shape);
    // Autodesk's Character Generator ends each name in the resolution of the mesh.
    words.pop_if(|word| word == "h");
    (0..words.len()).any(|first| words[first..].concat() == ending)
}

/// The bones under the head that the file declares as eyes, or that are called just that.
fn eye_bones(rig: &Rig) -> Vec<usize> {
    /// What else the name of an eye may have: its side, and the prefixes of the usual rigs.
    const OTHER_WORDS: [&str; 12] = [
        "left", "right", "l", "r", "ball", "def", "cc", "base", "bip", "j", "adj", "face",
    ];

    let Some(head) = rig.humanoid.bone(Role::Head) else {
        return Vec::new();
    };
    let is_eye = |bone: usize| {
        let bone_data = &rig.bones[bone];
        let name = bone_data
            .role_declared_in_file
            .as_ref()
            .unwrap_or(&bone_data.name);
        let mut words = names::words(name);
        words.retain(|word| !OTHER_WORDS.contains(&word.as_str()) && !names::is_number(word));
        let has_rigid_mesh = || rig.meshes().any(|mesh| rig.is_under(mesh, bone));
        matches!(&words[..], [word] if ["eye", "eyeball", "左目", "右目"].contains(&word.as_str()))
            && rig.is_under(bone, head)
            && (bone_data.carries || has_rigid_mesh())
    };
    rig.joints()
        .filter(|&bone| is_eye(bone) && !rig.above(bone).any(is_eye))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples;

    /// The shapes that an expression takes, on a face with the shapes that `names` lists.
    fn shapes_of(expression: &str, names: &str) -> String {
        let shapes: Vec<_> = (names.split(' ').enumerate())
            .map(|(shape, name)| {
                (
                    name.to_owned(),
                    ShapeWeight {
                        mesh: 0,
                        shape,
                        weight: 1.0,
                    },
                )
            })
            .collect();
        let all = expressions(&samples::rig(&samples::mixamo()), Vec::new(), &shapes);
        let found = index_of(&all, expression).map_or(&[][..], |index| &all[index].shapes);
        let names: Vec<&str> = found
            .iter()
            .map(|found| shapes[found.shape].0.as_str())
            .collect();
        names.join(" ")
    }

    #[test]
    fn a_blink_shuts_each_eye_once_whichever_tool_named_the_shapes() {
        for (blink, others) in [
            ("Fcl_EYE_Close", "Fcl_EYE_Close_L Fcl_MTH_Close"),
            ("eyeBlinkLeft eyeBlinkRight", "eyesClosed eyeSquintLeft"),
            ("Eye_Blink_L Eye_Blink_R", "Eye_Blink"),
            ("vrc.blink", "vrc.v_aa"),
            (
                "h_expressions.LeyeClose_h h_expressions.ReyeClose_h",
                "h_expressions.LeyeOpen_h",
            ),
            ("まばたき", "笑い"),
            ("", "unblink fat"),
        ] {
            assert_eq!(shapes_of(BLINK, format!("{others} {blink}").trim()), blink);
        }
    }

    #[test]
    fn an_expression_goes_by_its_standard_name_or_by_that_of_a_shape() {
        let vroid = "Fcl_BRW_Joy Fcl_ALL_Joy Fcl_MTH_A";
        assert_eq!(shapes_of("Happy", vroid), "Fcl_ALL_Joy");
        assert_eq!(shapes_of("aa", vroid), "Fcl_MTH_A");
        assert_eq!(shapes_of("fcl brw joy", vroid), "Fcl_BRW_Joy");
        assert_eq!(shapes_of("sad", vroid), "");
    }
}
