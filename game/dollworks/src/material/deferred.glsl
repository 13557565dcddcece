
layout(location = 0) out vec4 outColor;
layout(location = 1) out vec4 outNormal;
layout(location = 2) out vec4 outAmbient;
layout(location = 3) out vec4 outMaterial;
layout(location = 4) out uint outDecalMask;

void main() {
    vec4 uvs = bothUvs;
    // A material with no height map gets a fallback of one texel, and needs no parallax.
    if (fyrox_graphicsSettings.usePOM && textureSize(heightTexture, 0).x > 1) {
        vec3 view = (worldPosition - fyrox_cameraData.position) * mat3(worldTangent, worldBitangent, worldNormal);
        uvs.xy = S_ComputeParallaxTextureCoordinates(
            heightTexture, normalize(view), uvs.xy, properties.parallaxCenter, properties.parallaxScale);
    }
    vec4 base = baseColour(uvs);
    Surface surface = readSurface(uvs, base);
    if (properties.toon) {
        shadeAsToon(surface, uvs);
    }
    if (base.a < properties.alphaCutoff || (properties.drawsOutline && gl_FrontFacing)) {
        discard;
    }

    // The engine has no emission, only baked light of at most 1, which it multiplies by the albedo and the
    // occlusion, and leaves off metal. So the albedo is raised until it can carry the glow.
    vec3 emission = surface.emission / max(brightest(surface.emission), 1.0);
    vec3 albedo = max(surface.albedo, emission);
    vec3 baked = emission / max(albedo, 1e-4);
    float glow = brightest(emission) / max(brightest(albedo), 1e-4);

    outColor = S_LinearToSRGB(vec4(albedo, 1.0));
    outNormal = vec4(surface.normal * 0.5 + 0.5, 1.0);
    outAmbient = vec4(baked + texture(lightmapTexture, uvs.zw).rgb, 1.0);
    outMaterial = vec4(surface.metallic * (1.0 - glow), surface.roughness, mix(surface.occlusion, 1.0, glow), 1.0);
    outDecalMask = properties.layerIndex;
}
