// Reads the material at one fragment. All passes start with this.

in vec3 worldPosition;
in vec3 worldNormal;
in vec3 worldTangent;
in vec3 worldBitangent;
in vec4 bothUvs;
in vec4 linearTint;
flat in vec4 baseFactor;
in float hiddenness;

// Colours are linear.
struct Surface {
    vec3 albedo;
    vec3 normal;
    vec3 emission;
    float metallic;
    float roughness;
    float occlusion;
};

// `uvs` holds the first UV set in xy and the second in zw. `map` is the texture's place in `MAPS`,
// in `shader.rs`.
vec2 uvOf(vec4 uvs, uint map) {
    return ((properties.secondUvMaps >> map) & 1u) == 1u ? uvs.zw : uvs.xy;
}

// The albedo, in linear space, and the alpha. It discards a fragment that is hidden.
vec4 baseColour(vec4 uvs) {
    // Clothes cover all three corners of the triangle.
    if (hiddenness > 0.999) {
        discard;
    }
    vec4 texel = texture(diffuseTexture, uvOf(uvs, 0u));
    vec4 opacity = texture(opacityTexture, uvOf(uvs, 5u));
    texel.a = properties.ignoreTextureAlpha ? 1.0 : texel.a;
    texel.a *= (properties.opacityInAlpha ? opacity.a : opacity.r) * linearTint.a;
    return S_SRGBToLinear(baseFactor) * S_SRGBToLinear(texel);
}

float brightest(vec3 colour) {
    return max(colour.r, max(colour.g, colour.b));
}

// Finds the metal that reflects as much as a specular colour does, by solving
// specular = mix(0.04, base, metallic) and diffuse * (1 - specular) = base * 0.96 * (1 - metallic).
void fromSpecular(inout Surface surface, vec3 specular) {
    // The fraction of light that a non-metal reflects when seen straight on.
    const float PLAIN = 0.04;
    vec3 diffuse = surface.albedo * (1.0 - brightest(specular)) / (1.0 - PLAIN);
    float excess = max(brightest(specular) - PLAIN, 0.0);
    float b = brightest(diffuse) + excess - PLAIN;
    float root = (sqrt(b * b + 4.0 * PLAIN * excess) - b) / (2.0 * PLAIN);
    float metallic = excess > 0.0 ? clamp(root, 0.0, 1.0) : 0.0;
    surface.albedo = clamp(diffuse + max(specular - PLAIN * (1.0 - metallic), 0.0), 0.0, 1.0);
    surface.metallic = metallic;
}

Surface readSurface(vec4 uvs, vec4 base) {
    Surface surface;
    surface.albedo = base.rgb * linearTint.rgb;

    vec3 bump = texture(normalTexture, uvOf(uvs, 1u)).xyz * 2.0 - 1.0;
    bump.xy *= properties.normalScale;
    surface.normal = normalize(mat3(worldTangent, worldBitangent, worldNormal) * bump);
    surface.normal *= gl_FrontFacing || properties.drawsOutline ? 1.0 : -1.0;

    vec4 both = texture(metallicRoughnessTexture, uvOf(uvs, 2u));
    surface.metallic = properties.metallicFactor * both.b * texture(metallicTexture, uvOf(uvs, 6u)).r;
    surface.roughness = properties.roughnessFactor * both.g * texture(roughnessTexture, uvOf(uvs, 7u)).r;
    if (properties.useSpecularGlossiness) {
        vec4 texel = S_SRGBToLinear(texture(specularGlossinessTexture, uvOf(uvs, 8u)));
        fromSpecular(surface, properties.specularFactor * texel.rgb);
        surface.roughness = 1.0 - (1.0 - properties.roughnessFactor) * texel.a;
    }
    surface.emission = properties.emissionStrength * S_SRGBToLinear(texture(emissionTexture, uvOf(uvs, 3u))).rgb;
    surface.occlusion = mix(1.0, texture(aoTexture, uvOf(uvs, 4u)).r, properties.occlusionStrength);
    return surface;
}
