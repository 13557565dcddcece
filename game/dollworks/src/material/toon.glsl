
// Toon shading, as VRM's MToon defines it. `toon.rs` explains the properties, and which textures
// stand for the shade, the matcap and the rim's mask.
//
// The engine's own passes do the lighting, so that a toon gets the scene's shadows and sky. This
// only chooses the colour, and on the lit side points the normal at the light, which makes it even.

#define shadeTexture specularGlossinessTexture
#define matcapTexture metallicTexture
#define rimMaskTexture roughnessTexture
// Their places in `MAPS`, in `shader.rs`.
const uint BASE_MAP = 0u;
const uint RIM_MASK_MAP = 7u;
const uint SHADE_MAP = 8u;

// The direction of the light that decides where the shade is. With several, it is the first sun.
// With no sun it is the mean of the lamps, and with no light at all it is the normal.
vec3 keyLightDirection(vec3 normal) {
    vec3 sum = 1e-4 * normal;
    for (int index = 0; index < fyrox_lightsBlock.lightCount; ++index) {
        Light light = lightAtFragment(index);
        if (isDirectional(index)) {
            return light.direction;
        }
        sum += light.direction * brightest(light.colour);
    }
    return normalize(sum);
}

vec3 shadeColour(vec4 uvs) {
    const float DARKEST_BASE = 1e-3;
    vec3 base = max(S_SRGBToLinear(baseFactor).rgb, DARKEST_BASE);
    vec4 texel = properties.shadeIsBase ? texture(diffuseTexture, uvOf(uvs, BASE_MAP)) : texture(shadeTexture, uvOf(uvs, SHADE_MAP));
    return base * properties.shadeRatio * S_SRGBToLinear(texel).rgb * linearTint.rgb;
}

vec3 rimLight(vec4 uvs, vec3 normal) {
    vec3 toCamera = normalize(fyrox_cameraData.position - worldPosition);
    float edge = clamp(1.0 - dot(normal, toCamera) + properties.rimLift, 0.0, 1.0);
    vec3 rim = properties.rimColor * pow(edge, max(properties.rimPower, 1e-3));

    vec3 right = normalize(vec3(toCamera.z, 0.0, -toCamera.x) + vec3(1e-6, 0.0, 0.0));
    vec3 down = cross(right, toCamera);
    // It stays just inside the picture, whose edge would blend with the far side.
    vec2 onBall = 0.5 + 0.495 * vec2(dot(right, normal), dot(down, normal));
    rim += properties.matcapColor * S_SRGBToLinear(texture(matcapTexture, onBall)).rgb;
    return rim * S_SRGBToLinear(texture(rimMaskTexture, uvOf(uvs, RIM_MASK_MAP))).rgb;
}

void shadeAsToon(inout Surface surface, vec4 uvs) {
    // Nearer than this cosine to the edge of the light, a shadow map is ragged.
    const float GRAZING = 0.15;

    vec3 toLight = keyLightDirection(surface.normal);
    float cosine = dot(surface.normal, toLight);
    float halfRamp = max(1.0 - properties.shadingSharpness, 1e-3);
    float litFraction = clamp(0.5 + 0.5 * (cosine + properties.shadingShift) / halfRamp, 0.0, 1.0);
    vec3 rim = rimLight(uvs, surface.normal);

    surface.albedo = mix(shadeColour(uvs), surface.albedo, litFraction);
    surface.normal = normalize(mix(surface.normal, toLight, smoothstep(0.0, GRAZING, cosine)));
    surface.metallic = 0.0;
    surface.roughness = 1.0;

    if (properties.drawsOutline) {
        surface.albedo *= properties.outlineColor * properties.outlineLitFraction;
        surface.emission = properties.outlineColor * (1.0 - properties.outlineLitFraction);
    } else {
        surface.albedo = min(surface.albedo + rim * properties.rimLitFraction, 1.0);
        surface.emission += rim * (1.0 - properties.rimLitFraction);
    }
}
