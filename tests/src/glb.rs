//! Edits and builds glTF files, so that each test can make the smallest file that shows its case.

use dollworks::math::{Mat4, Vec3};
use serde_json::{Value, json};
use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

// glTF's codes for component types, and for the filter that keeps pixels sharp.
const UNSIGNED_BYTE: u64 = 5121;
const UNSIGNED_SHORT: u64 = 5123;
const UNSIGNED_INT: u64 = 5125;
const FLOAT: u64 = 5126;
const NEAREST: u64 = 9728;

/// The size of the file's header: its magic word, version and length.
const FILE_HEADER_BYTES: usize = 12;
/// The size of a chunk's header: its length and type.
const CHUNK_HEADER_BYTES: usize = 8;

/// A binary glTF file in memory.
#[derive(Clone)]
pub struct Glb {
    /// The JSON chunk.
    pub json: Value,
    /// The binary chunk, which is the file's only buffer.
    pub bin: Vec<u8>,
}

impl Default for Glb {
    fn default() -> Self {
        Self {
            json: json!({ "asset": { "version": "2.0" } }),
            bin: Vec::new(),
        }
    }
}

impl Glb {
    /// Reads a `.glb` file. A relative path is taken from `tests/fixtures`.
    pub fn read(path: impl AsRef<Path>) -> Self {
        if path.as_ref().is_relative() {
            crate::world::set_up();
        }
        let bytes = std::fs::read(path).unwrap();
        let json_length = &bytes[FILE_HEADER_BYTES..FILE_HEADER_BYTES + 4];
        let json_length = u32::from_le_bytes(json_length.try_into().unwrap()) as usize;
        let json_start = FILE_HEADER_BYTES + CHUNK_HEADER_BYTES;
        let json_end = json_start + json_length;
        Self {
            json: serde_json::from_slice(&bytes[json_start..json_end]).unwrap(),
            bin: bytes[json_end + CHUNK_HEADER_BYTES..].to_vec(),
        }
    }

    /// Writes the file, and returns its path.
    pub fn write(&self, path: PathBuf) -> PathBuf {
        let mut json = self.json.clone();
        json["buffers"] = json!([{ "byteLength": self.bin.len() }]);
        let mut text = json.to_string().into_bytes();
        // glTF wants each chunk padded to a multiple of four bytes.
        text.resize(text.len().next_multiple_of(4), b' ');

        let number = |n: usize| (n as u32).to_le_bytes();
        let bin = &self.bin[..];
        let file_length = FILE_HEADER_BYTES + 2 * CHUNK_HEADER_BYTES + text.len() + bin.len();
        let gltf_version = 2;
        let parts: [&[u8]; 9] = [
            b"glTF",
            &number(gltf_version),
            &number(file_length),
            &number(text.len()),
            b"JSON",
            &text,
            &number(bin.len()),
            b"BIN\0",
            bin,
        ];
        std::fs::write(&path, parts.concat()).unwrap();
        path
    }

    /// Returns a top-level array, such as `nodes`, and adds it if it is missing.
    pub fn list(&mut self, name: &str) -> &mut Vec<Value> {
        if self.json[name].is_null() {
            self.json[name] = json!([]);
        }
        self.json[name].as_array_mut().unwrap()
    }

    /// Appends to a top-level array, and returns the new element's index.
    pub fn push(&mut self, name: &str, value: Value) -> usize {
        self.list(name).push(value);
        self.list(name).len() - 1
    }

    /// Returns the index of the node with this name.
    pub fn index_of(&self, name: &str) -> usize {
        self.json["nodes"]
            .as_array()
            .unwrap()
            .iter()
            .position(|node| node["name"] == name)
            .unwrap()
    }

    /// Returns the node with this name.
    pub fn node(&mut self, name: &str) -> &mut Value {
        let index = self.index_of(name);
        &mut self.json["nodes"][index]
    }

    /// Adds a node under the named parent, and returns its index. With no parent, it becomes a root
    /// of the first scene, if the file has one.
    pub fn add_node(&mut self, parent: Option<&str>, node: Value) -> usize {
        let parent = parent.map(|parent| self.index_of(parent));
        let index = self.push("nodes", node);
        if let Some(parent) = parent {
            let mut children = self.json["nodes"][parent]["children"]
                .as_array()
                .cloned()
                .unwrap_or_default();
            children.push(index.into());
            self.json["nodes"][parent]["children"] = children.into();
        } else if let Some(roots) = self
            .json
            .pointer_mut("/scenes/0/nodes")
            .and_then(Value::as_array_mut)
        {
            roots.push(index.into());
        }
        index
    }

    /// Renames the bones of the first skin.
    pub fn renamed(mut self, mut rename: impl FnMut(&str) -> String) -> Self {
        for joint in self.json["skins"][0]["joints"].as_array().unwrap().clone() {
            let name = &mut self.json["nodes"][joint.as_u64().unwrap() as usize]["name"];
            *name = rename(name.as_str().unwrap()).into();
        }
        self
    }

    /// Appends bytes to the buffer, and returns the index of a new buffer view of them.
    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.bin.len(), "byteLength": bytes.len() });
        self.bin.extend(bytes);
        self.bin.resize(self.bin.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    /// Adds an accessor of floats with `width` numbers in each element, and returns its index.
    pub fn floats(&mut self, width: usize, values: &[f32]) -> usize {
        let bytes: Vec<u8> = values
            .iter()
            .flat_map(|value| value.to_le_bytes())
            .collect();
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"]
            .get(width - 1)
            .copied()
            .unwrap_or("MAT4");
        self.add_accessor(&bytes, FLOAT, values.len() / width, kind)
    }

    /// Adds an accessor of joint indices, four for each vertex, and returns its index.
    pub fn joints(&mut self, values: &[u8]) -> usize {
        self.add_accessor(values, UNSIGNED_BYTE, values.len() / 4, "VEC4")
    }

    /// Adds an accessor of `count` elements with a buffer view to itself, and returns its index.
    fn add_accessor(&mut self, bytes: &[u8], component: u64, count: usize, kind: &str) -> usize {
        let view = self.view(bytes);
        let accessor =
            json!({ "bufferView": view, "componentType": component, "count": count, "type": kind });
        self.push("accessors", accessor)
    }

    /// Adds a mesh of loose triangles with nothing but positions, and returns its index.
    pub fn mesh(&mut self, corners: &[Vec3]) -> usize {
        let positions = self.floats(3, &corners.iter().flatten().copied().collect::<Vec<_>>());
        self.push(
            "meshes",
            json!({ "primitives": [{ "attributes": { "POSITION": positions } }] }),
        )
    }

    /// Builds a file that holds one triangle on one node.
    pub fn triangle() -> Self {
        let mut glb = Self::default();
        let mesh = glb.mesh(&[Vec3::zeros(), Vec3::x(), Vec3::y()]);
        glb.add_node(None, json!({ "name": "Triangle", "mesh": mesh }));
        glb
    }

    /// Adds an embedded texture of one row, whose pixels stay sharp. Returns the JSON by which a
    /// material refers to it.
    pub fn texture(&mut self, pixels: &[[u8; 4]]) -> Value {
        // Each given pixel becomes a block of 8 by 8.
        let row = image::RgbaImage::from_fn(8 * pixels.len() as u32, 8, |x, _| {
            pixels[x as usize / 8].into()
        });
        let mut png = Vec::new();
        row.write_to(&mut std::io::Cursor::new(&mut png), image::ImageFormat::Png)
            .unwrap();

        let view = self.view(&png);
        let source = self.push(
            "images",
            json!({ "bufferView": view, "mimeType": "image/png" }),
        );
        let sampler = self.push("samplers", json!({ "magFilter": NEAREST }));
        let texture = self.push("textures", json!({ "source": source, "sampler": sampler }));
        json!({ "index": texture })
    }

    /// Adds a clip of one second. Each channel is a node's name, a glTF path such as `rotation`,
    /// and the numbers of its two keys.
    pub fn clip(&mut self, name: &str, channels: &[(&str, &str, &[f32])]) {
        let times = self.floats(1, &[0.0, 1.0]);
        let mut clip_channels = Vec::new();
        let mut samplers: Vec<Value> = Vec::new();
        for &(node, path, keys) in channels {
            let target = json!({ "node": self.index_of(node), "path": path });
            clip_channels.push(json!({ "sampler": samplers.len(), "target": target }));
            let values = self.floats(keys.len() / 2, keys);
            samplers.push(json!({ "input": times, "output": values }));
        }
        self.push(
            "animations",
            json!({ "name": name, "channels": clip_channels, "samplers": samplers }),
        );
    }

    /// Returns the first primitive of a mesh.
    pub fn primitive(&mut self, mesh: usize) -> &mut Value {
        &mut self.json["meshes"][mesh]["primitives"][0]
    }

    /// Builds a skinned model from `(name, parent, world position)`, with a lump of skin about each
    /// bone. A lump is a cluster of six vertices. A bone whose parent is `""` is a root.
    pub fn rig(bones: &[(String, String, Vec3)]) -> Self {
        /// How far a lump's corners are from its centre, in metres.
        const LUMP_RADIUS: f32 = 0.05;
        /// A bone's second lump sits at this fraction of the distance to its first child.
        const TIP_FRACTION: f32 = 0.8;

        let mut glb = Self::default();
        glb.add_node(None, json!({ "name": "Armature" }));
        let mut corners = Vec::new();
        let mut joints = Vec::new();
        let mut inverse_binds = Vec::new();
        for (index, (name, parent, position)) in bones.iter().enumerate() {
            let parent_position = bones
                .iter()
                .find(|(other_name, _, _)| other_name == parent)
                .map_or(Vec3::zeros(), |(_, _, position)| *position);
            let parent_node = if parent.is_empty() {
                "Armature"
            } else {
                parent.as_str()
            };
            glb.add_node(
                Some(parent_node),
                json!({ "name": name, "translation": (position - parent_position).as_slice() }),
            );

            let tip = bones
                .iter()
                .find(|(_, other_parent, _)| other_parent == name)
                .map_or(*position, |(_, _, child)| {
                    position.lerp(child, TIP_FRACTION)
                });
            for centre in [*position, tip] {
                for sign in [1.0_f32, -1.0] {
                    let axes = [Vec3::x(), Vec3::y(), Vec3::z()];
                    corners.extend(axes.map(|axis| centre + axis * sign * LUMP_RADIUS));
                }
                // Each of the lump's six corners follows this bone alone.
                joints.extend([index as u8, 0, 0, 0].repeat(6));
            }
            inverse_binds.extend(Mat4::new_translation(&-position).iter());
        }

        let mesh = glb.mesh(&corners);
        let joints = glb.joints(&joints);
        let weights = glb.floats(4, &[1.0, 0.0, 0.0, 0.0].repeat(corners.len()));
        glb.primitive(mesh)["attributes"]["JOINTS_0"] = joints.into();
        glb.primitive(mesh)["attributes"]["WEIGHTS_0"] = weights.into();

        // Node 0 is the armature, and the bones follow it.
        let bone_nodes: Vec<usize> = (1..=bones.len()).collect();
        let inverse_binds = glb.floats(16, &inverse_binds);
        glb.push(
            "skins",
            json!({ "joints": bone_nodes, "inverseBindMatrices": inverse_binds }),
        );
        glb.add_node(
            Some("Armature"),
            json!({ "name": "Skin", "mesh": mesh, "skin": 0 }),
        );
        glb
    }

    /// Lists the bones of a T-posed humanoid, for [`Self::rig`]. The names are separated by commas.
    /// `trunk` runs from the hips through the spine to the neck and head. `limbs` is the clavicle,
    /// arm, forearm, hand, thigh, shin and foot, where `*` stands for each of `sides`.
    pub fn humanoid(trunk: &str, limbs: &str, sides: [&str; 2]) -> Vec<(String, String, Vec3)> {
        let trunk: Vec<_> = trunk.split(',').collect();
        // The hips and the spine: all of the trunk but the neck and the head.
        let spine = trunk.len() - 2;
        let mut bones = Vec::new();
        for (i, name) in trunk.iter().enumerate() {
            // In metres: the spine rises evenly from the hips at 0.95 to 1.35. The neck is at 1.5,
            // and the head at 1.6.
            let height = if i < spine {
                0.95 + 0.4 * i as f32 / (spine - 1) as f32
            } else {
                1.5 + 0.1 * (i - spine) as f32
            };
            let parent = if i == 0 { "" } else { trunk[i - 1] };
            bones.push((name.to_string(), parent.to_string(), Vec3::y() * height));
        }

        // The X and Y of each bone in `limbs`, in metres, on the first side.
        let limb_positions = [
            (0.05, 1.43),
            (0.2, 1.43),
            (0.48, 1.43),
            (0.73, 1.43),
            (0.1, 0.9),
            (0.1, 0.5),
            (0.1, 0.06),
        ];
        for (side, sign) in sides.into_iter().zip([1.0, -1.0]) {
            let names: Vec<_> = limbs
                .split(',')
                .map(|name| name.replace('*', side))
                .collect();
            for (i, (x, y)) in limb_positions.into_iter().enumerate() {
                // The clavicle hangs from the top of the spine, and the thigh from the hips.
                let parent = match i {
                    0 => trunk[spine - 1],
                    4 => trunk[0],
                    _ => &names[i - 1],
                };
                bones.push((names[i].clone(), parent.into(), Vec3::new(x * sign, y, 0.0)));
            }
        }
        bones
    }

    /// Lists the bones of a T-posed humanoid with Mixamo's names.
    pub fn mixamo() -> Vec<(String, String, Vec3)> {
        Self::humanoid(
            "Hips,Spine,Spine1,Spine2,Neck,Head",
            "*Shoulder,*Arm,*ForeArm,*Hand,*UpLeg,*Leg,*Foot",
            ["Left", "Right"],
        )
    }

    /// Builds a model that stands on all fours, though every bone has a humanoid's name.
    pub fn beast() -> Self {
        let mut bones = Self::mixamo();
        for (name, _, position) in &mut bones {
            let is_arm = ["Arm", "Hand", "Shoulder"]
                .iter()
                .any(|part| name.contains(part));
            if is_arm {
                // The arms point down, as forelegs, from 1 m up and 0.8 m ahead of the hips.
                *position = Vec3::new(
                    0.15 * position.x.signum(),
                    1.0 - 1.25 * position.x.abs(),
                    0.8,
                );
            } else if position.y > 0.95 {
                // The trunk above the hips, which are 0.95 m up, lies level along +Z.
                *position = Vec3::new(0.0, 1.0, (position.y - 0.95) * 2.0);
            }
        }
        Self::rig(&bones)
    }

    /// The numbers of an accessor whose view holds nothing else.
    fn numbers(&self, accessor: &Value) -> Vec<f32> {
        let accessor = &self.json["accessors"][accessor.as_u64().unwrap() as usize];
        let view = &self.json["bufferViews"][accessor["bufferView"].as_u64().unwrap() as usize];
        let [start, length] =
            ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap_or(0) as usize);
        let bytes = &self.bin[start..start + length];
        match accessor["componentType"].as_u64().unwrap() {
            UNSIGNED_BYTE => bytes.iter().map(|&byte| byte.into()).collect(),
            UNSIGNED_SHORT => {
                let (shorts, _) = bytes.as_chunks::<2>();
                shorts
                    .iter()
                    .map(|&short| u16::from_le_bytes(short).into())
                    .collect()
            }
            _ => {
                let (floats, _) = bytes.as_chunks::<4>();
                floats
                    .iter()
                    .map(|&float| f32::from_le_bytes(float))
                    .collect()
            }
        }
    }

    /// Splits the triangles of the first mesh, which must be skinned, until it has about `count`.
    /// Its surface stays where it is.
    pub fn subdivided(mut self, count: usize) -> Self {
        let old = self.primitive(0).clone();
        let mut vertices = RefinedVertices {
            attributes: ATTRIBUTES.map(|(name, _)| self.numbers(&old["attributes"][name])),
            centres: HashMap::new(),
        };
        let old_indices = self.numbers(&old["indices"]);
        let (old_faces, _) = old_indices.as_chunks::<3>();
        let mut faces: Vec<[usize; 3]> = old_faces
            .iter()
            .map(|face| face.map(|index| index as usize))
            .collect();

        // Split every triangle into four for as long as that stays within the count.
        while 4 * faces.len() <= count {
            for [a, b, c] in std::mem::take(&mut faces) {
                let ab = vertices.centre_of(&[a, b]);
                let bc = vertices.centre_of(&[b, c]);
                let ca = vertices.centre_of(&[c, a]);
                faces.extend([[a, ab, ca], [ab, b, bc], [bc, c, ca], [ab, bc, ca]]);
            }
        }

        // Make up the rest by splitting single triangles into three, which adds two each time.
        for index in 0..count.saturating_sub(faces.len()) / 2 {
            let [a, b, c] = faces[index];
            let middle = vertices.centre_of(&[a, b, c]);
            faces[index] = [a, b, middle];
            faces.extend([[b, c, middle], [c, a, middle]]);
        }

        let [float_attributes @ .., joints] = &vertices.attributes;
        let joints: Vec<u8> = joints.iter().map(|&joint| joint as u8).collect();
        let mut attributes = json!({ "JOINTS_0": self.joints(&joints) });
        for (values, (name, width)) in float_attributes.iter().zip(ATTRIBUTES) {
            attributes[name] = self.floats(width, values).into();
        }
        let index_bytes: Vec<u8> = faces
            .as_flattened()
            .iter()
            .flat_map(|&index| (index as u32).to_le_bytes())
            .collect();
        let indices = self.add_accessor(&index_bytes, UNSIGNED_INT, 3 * faces.len(), "SCALAR");
        *self.primitive(0) =
            json!({ "attributes": attributes, "indices": indices, "material": old["material"] });
        self
    }

    /// Gives the first mesh a morph target that moves every vertex by `offset`.
    pub fn with_shape(mut self, name: &str, offset: Vec3) -> Self {
        let positions = self.primitive(0)["attributes"]["POSITION"]
            .as_u64()
            .unwrap() as usize;
        let count = self.json["accessors"][positions]["count"].as_u64().unwrap() as usize;
        self.primitive(0)["targets"] =
            json!([{ "POSITION": self.floats(3, &offset.as_slice().repeat(count)) }]);
        self.json["meshes"][0]["extras"] = json!({ "targetNames": [name] });
        self.json["meshes"][0]["weights"] = json!([0.0]);
        self
    }
}

/// The vertex attributes that [`Glb::subdivided`] keeps, each with its count of numbers per vertex.
const ATTRIBUTES: [(&str, usize); 5] = [
    ("POSITION", 3),
    ("NORMAL", 3),
    ("TEXCOORD_0", 2),
    ("WEIGHTS_0", 4),
    ("JOINTS_0", 4),
];

/// The vertices of a mesh whose triangles are being split.
struct RefinedVertices {
    /// The numbers of each of [`ATTRIBUTES`].
    attributes: [Vec<f32>; 5],
    /// The vertex that was added between each sorted set of corners, so that neighbours share it.
    centres: HashMap<Vec<usize>, usize>,
}

impl RefinedVertices {
    /// Returns the index of the vertex at the centre of `corners`, and adds it if it is new.
    fn centre_of(&mut self, corners: &[usize]) -> usize {
        let mut corners = corners.to_vec();
        corners.sort();
        if let Some(&known) = self.centres.get(&corners) {
            return known;
        }

        for (values, (name, width)) in self.attributes.iter_mut().zip(ATTRIBUTES) {
            // Skinning is copied from one corner, since the corners may use different bones.
            let is_skinning = matches!(name, "WEIGHTS_0" | "JOINTS_0");
            let sources = if is_skinning {
                &corners[..1]
            } else {
                &corners[..]
            };
            for axis in 0..width {
                let sum: f32 = sources
                    .iter()
                    .map(|corner| values[corner * width + axis])
                    .sum();
                values.push(sum / sources.len() as f32);
            }
        }

        let [positions, ..] = &self.attributes;
        let added = positions.len() / 3 - 1;
        self.centres.insert(corners, added);
        added
    }
}
