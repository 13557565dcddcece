
// The vertex stage of a batch. It has no vertex buffer: `gl_VertexID` counts through many copies of
// one level of detail, and all else is read from textures.

// The Rust code has the same four numbers.
const int TEXTURE_WIDTH = 2048;
const int TEXELS_PER_VERTEX = 6;
const int BITS_PER_NUMBER = 24;
const int MAX_CELL_SWAPS = 7;

#define TEXEL(map, address) texelFetch(map, ivec2((address) % TEXTURE_WIDTH, (address) / TEXTURE_WIDTH), 0)
// A vector times this gives the transformed point.
#define MATRIX(map, address) mat3x4(TEXEL(map, address), TEXEL(map, (address) + 1), TEXEL(map, (address) + 2))

// Blends a vertex's joints, from the list of matrices at `address`.
mat3x4 skinAt(highp sampler2D map, int address, ivec4 joints, vec4 weights) {
    mat3x4 sum = weights[0] * MATRIX(map, address + 3 * joints[0]);
    for (int slot = 1; slot < 4; ++slot) {
        if (weights[slot] > 0.0) {
            sum += weights[slot] * MATRIX(map, address + 3 * joints[slot]);
        }
    }
    return sum;
}

// A member's pose is its transform, and then one texel: the addresses of two baked frames, the weight
// of the second, and whether it has a list of its own after that texel instead.
mat4 memberSkin(int address, ivec4 joints, vec4 weights) {
    vec4 frames = TEXEL(batchPoses, address + 3);
    mat3x4 skin;
    if (frames.w > 0.0) {
        skin = skinAt(batchPoses, address + 4, joints, weights);
    } else {
        skin = skinAt(batchBakedPoses, int(frames.x), joints, weights);
        if (frames.z > 0.0) {
            skin += frames.z * (skinAt(batchBakedPoses, int(frames.y), joints, weights) - skin);
        }
    }
    return transpose(mat4(skin) * mat4(MATRIX(batchPoses, address)));
}

// `overlay.rs` describes an overlay. Its address is negative for an instance that has none.
bool isHidden(int overlay, int vertex) {
    if (overlay < 0) {
        return false;
    }
    int number = vertex / BITS_PER_NUMBER;
    int bits = int(TEXEL(batchOverlays, overlay + 1 + MAX_CELL_SWAPS + number / 4)[number % 4]);
    return ((bits >> (vertex % BITS_PER_NUMBER)) & 1) == 1;
}

vec2 withCellSwapped(int overlay, vec2 uv) {
    if (overlay < 0) {
        return uv;
    }
    vec4 palette = TEXEL(batchOverlays, overlay);
    vec2 cell = floor(fract(uv) * palette.xy);
    for (int index = 1; index <= int(palette.z); ++index) {
        vec4 swap = TEXEL(batchOverlays, overlay + index);
        if (swap.xy == cell) {
            return uv + (swap.zw - swap.xy) / palette.xy;
        }
    }
    return uv;
}

// Moves the vertex away from the camera by a distance in the world. It stays on the same pixel.
void moveAway(float distance) {
    mat4 toClip = fyrox_instanceData.worldViewProjection;
    mat4 rows = transpose(toClip);
    vec3 ray = cross(
        gl_Position.w * rows[0].xyz - gl_Position.x * rows[3].xyz,
        gl_Position.w * rows[1].xyz - gl_Position.y * rows[3].xyz);
    if (gl_Position.w > 0.0) {
        gl_Position += toClip * vec4(normalize(ray) * sign(dot(ray, rows[2].xyz)) * distance, 0.0);
    }
}

void main() {
    // `Batch::submit` fills these in.
    vec4 call = fyrox_instanceData.blendShapesWeights[0];
    int firstVertex = int(call.x);
    int vertexCount = int(call.y);
    float depthBias = call.z;
    bool hasBakedPoses = call.w > 0.0;
    bool areInstancesInTexture = fyrox_instanceData.blendShapesWeights[1].x > 0.0;
    int firstInstance = int(fyrox_instanceData.blendShapesWeights[1].y);
    bool isShadow = fyrox_instanceData.blendShapesWeights[1].z > 0.0;

    int copy = gl_VertexID / vertexCount;
    int vertex = firstVertex + gl_VertexID - copy * vertexCount;
    // Its numbers are the address of its pose, that of its overlay, its colour, and its alpha
    // with a ninth bit that is set for a body.
    vec4 instance = areInstancesInTexture
        ? TEXEL(batchInstances, firstInstance + copy)
        : fyrox_instanceData.blendShapesWeights[copy + 2];

    int address = vertex * TEXELS_PER_VERTEX;
    vec4 positionAndU = TEXEL(batchVertices, address);
    vec4 normalAndV = TEXEL(batchVertices, address + 1);
    vec4 influences = TEXEL(batchVertices, address + 3);
    ivec4 joints = ivec4(influences);
    vec4 weights = fract(influences);
    weights /= max(dot(weights, vec4(1.0)), 1e-6);

    mat4 toWorld = hasBakedPoses
        ? memberSkin(int(instance.x), joints, weights)
        : transpose(mat4(skinAt(batchPoses, int(instance.x), joints, weights)));

    hiddenness = isHidden(int(instance.y), vertex) ? 1.0 : 0.0;
    worldPosition = (toWorld * vec4(positionAndU.xyz, 1.0)).xyz;
    gl_Position = fyrox_instanceData.worldViewProjection * vec4(worldPosition, 1.0);

    ivec3 channels = (ivec3(instance.z) >> ivec3(0, 8, 16)) & 255;
    baseFactor = vec4(vec3(channels), int(instance.w) & 255) / 255.0;
    vec4 uvs = vec4(withCellSwapped(int(instance.y), vec2(positionAndU.w, normalAndV.w)), TEXEL(batchVertices, address + 5).xy);
    finishVertex(mat3(toWorld), normalAndV.xyz, TEXEL(batchVertices, address + 2), uvs, TEXEL(batchVertices, address + 4));

    // Covered surfaces are pushed back, so that simplified clothes stay in front of them. A body goes
    // back furthest, and an item by how much of it other items hide. Both are in depth biases.
    const float BODY_LAYER = 2.0;
    const float HIDDEN_VERTEX_LAYER = 3.0;
    float hiddenFraction = instance.y < 0.0 ? 0.0 : TEXEL(batchOverlays, int(instance.y)).w;
    float layer = BODY_LAYER * (instance.w > 255.0 ? 1.0 : sqrt(hiddenFraction)) + HIDDEN_VERTEX_LAYER * hiddenness;
    // A shadow is cast by a coarser level, which must not shade the finer one.
    if (isShadow) {
        layer += 1.0;
    }
    moveAway(layer * depthBias * length(toWorld[0].xyz));
}
