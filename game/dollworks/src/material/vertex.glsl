
// The vertex stage of a mesh that the engine draws.

layout(location = 0) in vec3 vertexPosition;
layout(location = 1) in vec2 vertexUv;
layout(location = 2) in vec3 vertexNormal;
layout(location = 3) in vec4 vertexTangent;
layout(location = 4) in vec4 boneWeights;
layout(location = 5) in vec4 boneIndices;
layout(location = 6) in vec2 vertexSecondUv;
layout(location = 7) in vec4 vertexColor;

// A number from this one up holds a blend shape's index as well as its weight. See
// `workarounds/many_shapes.rs`.
const float FIRST_SHAPE_CODE = 1024.0;
const float CODES_PER_SHAPE = 8.0;

void main() {
    vec3 position = vertexPosition;
    vec3 normal = vertexNormal;
    vec3 tangent = vertexTangent.xyz;
    for (int slot = 0; slot < fyrox_instanceData.blendShapesCount; ++slot) {
        int shape = slot;
        float weight = fyrox_instanceData.blendShapesWeights[slot / 4][slot % 4];
        if (weight >= FIRST_SHAPE_CODE) {
            shape = int((weight - FIRST_SHAPE_CODE) / CODES_PER_SHAPE);
            weight -= FIRST_SHAPE_CODE + (float(shape) + 0.5) * CODES_PER_SHAPE;
        }
        if (weight != 0.0) {
            TBlendShapeOffsets offsets = S_FetchBlendShapeOffsets(blendShapesStorage, gl_VertexID, shape);
            position += weight * offsets.position;
            normal += weight * offsets.normal;
            tangent += weight * offsets.tangent;
        }
    }

    mat4 skin = mat4(1.0);
    if (fyrox_instanceData.useSkeletalAnimation) {
        ivec4 bones = ivec4(boneIndices);
        skin = boneWeights.x * fyrox_boneMatrices.matrices[bones.x]
            + boneWeights.y * fyrox_boneMatrices.matrices[bones.y]
            + boneWeights.z * fyrox_boneMatrices.matrices[bones.z]
            + boneWeights.w * fyrox_boneMatrices.matrices[bones.w];
    }
    vec4 skinned = skin * vec4(position, 1.0);
    gl_Position = fyrox_instanceData.worldViewProjection * skinned;
    worldPosition = (fyrox_instanceData.worldMatrix * skinned).xyz;

    baseFactor = properties.diffuseColor;
    hiddenness = 0.0;
    mat3 axesToWorld = mat3(fyrox_instanceData.worldMatrix) * mat3(skin);
    finishVertex(axesToWorld, normal, vec4(tangent, vertexTangent.w), vec4(vertexUv, vertexSecondUv), vertexColor);
}
