//! Edits and builds glTF files, so that each test can make the smallest file that shows its case.

use dollworks::math::{Mat4, Vec3};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

#[derive(Clone)]
pub struct Glb {
    pub json: Value,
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
    pub fn read(path: impl AsRef<Path>) -> Self {
        path.as_ref().is_relative().then(crate::world::set_up);
        let bytes = std::fs::read(path).unwrap();
        let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        Self {
            json: serde_json::from_slice(&bytes[20..20 + length]).unwrap(),
            bin: bytes[28 + length..].to_vec(),
        }
    }

    pub fn write(&self, path: PathBuf) -> PathBuf {
        let mut json = self.json.clone();
        json["buffers"] = json!([{ "byteLength": self.bin.len() }]);
        let mut text = json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let number = |n: usize| (n as u32).to_le_bytes();
        let (whole, bin) = (28 + text.len() + self.bin.len(), &self.bin[..]);
        let parts: [&[u8]; 9] = [
            b"glTF",
            &number(2),
            &number(whole),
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

    pub fn list(&mut self, name: &str) -> &mut Vec<Value> {
        if self.json[name].is_null() {
            self.json[name] = json!([]);
        }
        self.json[name].as_array_mut().unwrap()
    }

    pub fn push(&mut self, name: &str, value: Value) -> usize {
        self.list(name).push(value);
        self.list(name).len() - 1
    }

    pub fn index_of(&self, name: &str) -> usize {
        self.json["nodes"]
            .as_array()
            .unwrap()
            .iter()
            .position(|node| node["name"] == name)
            .unwrap()
    }

    pub fn node(&mut self, name: &str) -> &mut Value {
        let index = self.index_of(name);
        &mut self.json["nodes"][index]
    }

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

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.bin.len(), "byteLength": bytes.len() });
        self.bin.extend(bytes);
        self.bin.resize(self.bin.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    /// Adds an accessor with `width` numbers in each element.
    pub fn floats(&mut self, width: usize, values: &[f32]) -> usize {
        let view = self.view(
            &values
                .iter()
                .flat_map(|x| x.to_le_bytes())
                .collect::<Vec<_>>(),
        );
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"]
            .get(width - 1)
            .unwrap_or(&"MAT4");
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": 5126, "count": values.len() / width, "type": kind }),
        )
    }

    pub fn joints(&mut self, values: &[u8]) -> usize {
        let view = self.view(values);
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": 5121, "count": values.len() / 4, "type": "VEC4" }),
        )
    }

    /// Adds a mesh of loose triangles with nothing but positions.
    pub fn mesh(&mut self, corners: &[Vec3]) -> usize {
        let positions = self.floats(3, &corners.iter().flatten().copied().collect::<Vec<_>>());
        self.push(
            "meshes",
            json!({ "primitives": [{ "attributes": { "POSITION": positions } }] }),
        )
    }

    /// One triangle on a node of its own.
    pub fn triangle() -> Self {
        let mut glb = Self::default();
        let mesh = glb.mesh(&[Vec3::zeros(), Vec3::x(), Vec3::y()]);
        glb.add_node(None, json!({ "name": "Triangle", "mesh": mesh }));
        glb
    }

    /// Adds an embedded texture of one row, whose pixels stay sharp.
    pub fn texture(&mut self, pixels: &[[u8; 4]]) -> Value {
        let (row, mut png) = (
            image::RgbaImage::from_fn(8 * pixels.len() as u32, 8, |x, _| {
                pixels[x as usize / 8].into()
            }),
            Vec::new(),
        );
        row.write_to(&mut std::io::Cursor::new(&mut png), image::ImageFormat::Png)
            .unwrap();
        let view = self.view(&png);
        let source = self.push(
            "images",
            json!({ "bufferView": view, "mimeType": "image/png" }),
        );
        let sampler = self.push("samplers", json!({ "magFilter": 9728 }));
        json!({ "index": self.push("textures", json!({ "source": source, "sampler": sampler })) })
    }

    /// Adds a clip of one second. Each channel is a node, a path, and its two keys.
    pub fn clip(&mut self, name: &str, channels: &[(&str, &str, &[f32])]) {
        let (input, mut clip) = (self.floats(1, &[0.0, 1.0]), (Vec::new(), Vec::new()));
        for &(node, path, keys) in channels {
            clip.0.push(
                json!({ "sampler": clip.1.len(), "target": { "node": self.index_of(node), "path": path } }),
            );
            clip.1
                .push(json!({ "input": input, "output": self.floats(keys.len() / 2, keys) }));
        }
        self.push(
            "animations",
            json!({ "name": name, "channels": clip.0, "samplers": clip.1 }),
        );
    }

    pub fn primitive(&mut self, mesh: usize) -> &mut Value {
        &mut self.json["meshes"][mesh]["primitives"][0]
    }

    /// A skinned model from `(name, parent, position)`, with a lump of skin about each bone.
    pub fn rig(bones: &[(String, String, Vec3)]) -> Self {
        let mut glb = Self::default();
        glb.add_node(None, json!({ "name": "Armature" }));
        let (mut corners, mut joints, mut binds) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (name, parent, position)) in bones.iter().enumerate() {
            let origin = bones
                .iter()
                .find(|other| other.0 == *parent)
                .map_or(Vec3::zeros(), |other| other.2);
            glb.add_node(
                Some(if parent.is_empty() {
                    "Armature"
                } else {
                    parent
                }),
                json!({ "name": name, "translation": (position - origin).as_slice() }),
            );
            let tip = bones
                .iter()
                .find(|other| other.1 == *name)
                .map_or(*position, |child| position.lerp(&child.2, 0.8));
            for centre in [*position, tip] {
                corners.extend([1.0, -1.0].into_iter().flat_map(|sign| {
                    [Vec3::x(), Vec3::y(), Vec3::z()].map(|axis| centre + axis * sign * 0.05)
                }));
                joints.extend([index as u8, 0, 0, 0].repeat(6));
            }
            binds.extend(Mat4::new_translation(&-position).iter());
        }
        let mesh = glb.mesh(&corners);
        glb.primitive(mesh)["attributes"]["JOINTS_0"] = glb.joints(&joints).into();
        glb.primitive(mesh)["attributes"]["WEIGHTS_0"] = glb
            .floats(4, &[1.0, 0.0, 0.0, 0.0].repeat(corners.len()))
            .into();
        let skin = json!({ "joints": (1..=bones.len()).collect::<Vec<_>>(), "inverseBindMatrices": glb.floats(16, &binds) });
        glb.push("skins", skin);
        glb.add_node(
            Some("Armature"),
            json!({ "name": "Skin", "mesh": mesh, "skin": 0 }),
        );
        glb
    }

    /// The bones for [`Self::rig`] of a T-posed humanoid. `trunk` runs from the hips through the spine to
    /// the neck and head; `limbs` is clavicle, arm, forearm, hand, thigh, shin, foot; `*` is the side.
    pub fn humanoid(trunk: &str, limbs: &str, sides: [&str; 2]) -> Vec<(String, String, Vec3)> {
        let trunk: Vec<_> = trunk.split(',').collect();
        let spine = trunk.len() - 2;
        let mut bones = Vec::new();
        for (i, name) in trunk.iter().enumerate() {
            let height = if i < spine {
                0.95 + 0.4 * i as f32 / (spine - 1) as f32
            } else {
                1.5 + 0.1 * (i - spine) as f32
            };
            bones.push((
                name.to_string(),
                if i == 0 { "" } else { trunk[i - 1] }.to_string(),
                Vec3::y() * height,
            ));
        }
        let places = [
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
            for (i, (x, y)) in places.into_iter().enumerate() {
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

    /// The same with Mixamo's names.
    pub fn mixamo() -> Vec<(String, String, Vec3)> {
        Self::humanoid(
            "Hips,Spine,Spine1,Spine2,Neck,Head",
            "*Shoulder,*Arm,*ForeArm,*Hand,*UpLeg,*Leg,*Foot",
            ["Left", "Right"],
        )
    }

    /// On all fours, though every bone has a humanoid's name.
    pub fn beast() -> Self {
        let mut bones = Self::mixamo();
        for (name, _, at) in &mut bones {
            if ["Arm", "Hand", "Shoulder"]
                .iter()
                .any(|part| name.contains(part))
            {
                *at = Vec3::new(0.15 * at.x.signum(), 1.0 - 1.25 * at.x.abs(), 0.8);
            } else if at.y > 0.95 {
                *at = Vec3::new(0.0, 1.0, (at.y - 0.95) * 2.0);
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
            5121 => bytes.iter().map(|&byte| byte.into()).collect(),
            5123 => bytes
                .as_chunks()
                .0
                .iter()
                .map(|&own| u16::from_le_bytes(own).into())
                .collect(),
            _ => bytes
                .as_chunks()
                .0
                .iter()
                .map(|&own| f32::from_le_bytes(own))
                .collect(),
        }
    }

    /// Splits the triangles of the first skinned mesh until it has about `count`. Its surface stays where it is.
    pub fn refined(mut self, count: usize) -> Self {
        let old = self.primitive(0).clone();
        let lists = [
            ("POSITION", 3),
            ("NORMAL", 3),
            ("TEXCOORD_0", 2),
            ("WEIGHTS_0", 4),
            ("JOINTS_0", 4),
        ];
        let mut values = lists.map(|(name, _)| self.numbers(&old["attributes"][name]));
        let corners = self.numbers(&old["indices"]);
        let mut faces: Vec<_> = corners
            .as_chunks::<3>()
            .0
            .iter()
            .map(|face| face.map(|own| own as usize))
            .collect();
        let mut known = std::collections::HashMap::new();
        let mut between = |of: &[usize]| {
            let mut of = of.to_vec();
            of.sort();
            *known.entry(of.clone()).or_insert_with(|| {
                for (place, (list, (_, width))) in values.iter_mut().zip(lists).enumerate() {
                    // The weights are those of one corner, since the corners have other bones.
                    let of = if place < 3 { &of[..] } else { &of[..1] };
                    for axis in 0..width {
                        list.push(
                            of.iter().map(|own| list[own * width + axis]).sum::<f32>()
                                / of.len() as f32,
                        );
                    }
                }
                values[0].len() / 3 - 1
            })
        };
        while 4 * faces.len() <= count {
            let quarters = |[a, b, c]: [usize; 3]| {
                let [x, y, z] = [[a, b], [b, c], [c, a]].map(|edge| between(&edge));
                [[a, x, z], [x, b, y], [y, c, z], [x, y, z]]
            };
            faces = faces.into_iter().flat_map(quarters).collect();
        }
        for place in 0..count.saturating_sub(faces.len()) / 2 {
            let ([a, b, c], middle) = (faces[place], between(&faces[place]));
            faces[place] = [a, b, middle];
            faces.extend([[b, c, middle], [c, a, middle]]);
        }
        let mut attributes = json!({ "JOINTS_0": self.joints(&values[4].iter().map(|&own| own as u8).collect::<Vec<_>>()) });
        for (list, (name, width)) in values.iter().zip(lists).take(4) {
            attributes[name] = self.floats(width, list).into();
        }
        let view = self.view(
            &faces
                .as_flattened()
                .iter()
                .flat_map(|&own| (own as u32).to_le_bytes())
                .collect::<Vec<_>>(),
        );
        let indices = json!({ "bufferView": view, "componentType": 5125, "count": 3 * faces.len(), "type": "SCALAR" });
        *self.primitive(0) = json!({ "attributes": attributes, "indices": self.push("accessors", indices), "material": old["material"] });
        self
    }

    /// Gives the first mesh a blend shape that moves every vertex by `offset`.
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
