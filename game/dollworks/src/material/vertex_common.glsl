// What the vertex stage of a plain mesh and that of a batch have in common. Both start with this.

// Every pass shares this, so that the forward pass finds the very depth that the deferred pass wrote.
invariant gl_Position;

out vec3 worldPosition;
out vec3 worldNormal;
out vec3 worldTangent;
out vec3 worldBitangent;
out vec4 bothUvs;
out vec4 linearTint;
// The material's `diffuseColor`. In a batch, each instance has its own.
flat out vec4 baseFactor;
// It is 1 at a vertex of a batch that clothes cover, and 0 at any other.
out float hiddenness;

// How far a toon's outline stands off from the vertex, in the world.
float outlineOffset(vec2 uv) {
    float width = properties.outlineWidth * textureLod(metallicRoughnessTexture, uv, 0.0).g;
    if (!properties.outlineOnScreen) {
        return width;
    }
    // The length of the matrix's second row is the zoom of the lens.
    float zoom = length(transpose(fyrox_cameraData.viewProjectionMatrix)[1].xyz);
    float pictureHeight = 2.0 * gl_Position.w / zoom;
    return width * pictureHeight;
}

// Works out the other outputs, once the position is known. `m` takes the vertex's axes to the world.
void finishVertex(mat3 m, vec3 normal, vec4 tangent, vec4 uvs, vec4 colour) {
    // The cofactors keep a normal perpendicular to its surface under an uneven scale.
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    float mirror = dot(m[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;
    worldNormal = normalize(cofactors * normal) * mirror;
    worldTangent = normalize(m * tangent.xyz);
    worldBitangent = cross(worldNormal, worldTangent) * tangent.w * mirror;

    if (properties.drawsOutline) {
        gl_Position += fyrox_cameraData.viewProjectionMatrix * vec4(worldNormal * outlineOffset(uvs.xy), 0.0);
    }

    bothUvs = vec4(uvs.xy * properties.texCoordScale, uvs.zw);
    linearTint = properties.useVertexColor ? S_SRGBToLinear(colour) : vec4(1.0);
}
