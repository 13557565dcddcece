
out vec4 outColor;

// The engine tells this pass nothing of the sky.
vec3 lit(Surface surface) {
    TPBRContext context;
    context.albedo = surface.albedo;
    context.fragmentNormal = surface.normal;
    context.metallic = surface.metallic;
    context.roughness = max(surface.roughness, 0.05);
    context.viewVector = normalize(fyrox_cameraData.position - worldPosition);

    vec3 ambient = S_SRGBToLinear(fyrox_lightData.ambientLightColor).rgb;
    vec3 sum = surface.emission + ambient * surface.albedo * surface.occlusion;
    for (int light = 0; light < fyrox_lightsBlock.lightCount; ++light) {
        Light incoming = lightAtFragment(light);
        context.lightColor = incoming.colour;
        context.fragmentToLight = incoming.direction;
        sum += S_PBR_CalculateLight(context);
    }
    return sum;
}

void main() {
    vec4 base = baseColour(bothUvs);
    Surface surface = readSurface(bothUvs, base);
    if (properties.toon) {
        shadeAsToon(surface, bothUvs);
    }
    if (base.a < (properties.blend ? 0.01 : properties.alphaCutoff)) {
        discard;
    }
    outColor = vec4(properties.unlit ? surface.albedo : lit(surface), properties.blend ? base.a : 1.0);
}
