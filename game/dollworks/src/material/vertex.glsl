// Every pass shares this, so that the forward pass finds the very depth that the deferred pass wrote.
invariant gl_Position;

layout(location = 0) in vec3 vertexPosition;
layout(location = 1) in vec2 vertexUv;
layout(location = 2) in vec3 vertexNormal;
layout(location = 3) in vec4 vertexTangent;
layout(location = 4) in vec4 boneWeights;
layout(location = 5) in vec4 boneIndices;
layout(location = 6) in vec2 vertexSecondUv;
layout(location = 7) in vec4 vertexColor;

out vec3 worldPosition;
out vec3 worldNormal;
out vec3 worldTangent;
out vec3 worldBitangent;
out vec4 bothUvs;
out vec4 linearTint;

// A number from this one up holds a blend shape's index as well as its weight. See
// `workarounds/many_shapes.rs`.
const float FIRST_SHAPE_CODE = 1024.0;
const float CODES_PER_SHAPE = 8.0;

// How far a toon's outline stands off from the vertex, in the world.
float outlineOffset() {
    float width = properties.outlineWidth * textureLod(metallicRoughnessTexture, vertexUv, 0.0).g;
    if (!properties.outlineOnScreen) {
        return width;
    }
    // The length of the matrix's second row is the zoom of the lens.
    float zoom = length(transpose(fyrox_cameraData.viewProjectionMatrix)[1].xyz);
    float pictureHeight = 2.0 * gl_Position.w / zoom;
    return width * pictureHeight;
}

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

    // The cofactors keep a normal perpendicular to its surface under an uneven scale.
    mat3 m = mat3(fyrox_instanceData.worldMatrix) * mat3(skin);
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    float mirror = dot(m[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;
    worldNormal = normalize(cofactors * normal) * mirror;
    worldTangent = normalize(m * tangent);
    worldBitangent = cross(worldNormal, worldTangent) * vertexTangent.w * mirror;

    if (properties.drawsOutline) {
        gl_Position += fyrox_cameraData.viewProjectionMatrix * vec4(worldNormal * outlineOffset(), 0.0);
    }

    bothUvs = vec4(vertexUv * properties.texCoordScale, vertexSecondUv);
    linearTint = properties.useVertexColor ? S_SRGBToLinear(vertexColor) : vec4(1.0);
}
