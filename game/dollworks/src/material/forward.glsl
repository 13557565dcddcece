
out vec4 outColor;

// The engine tells this pass nothing of shadows, of the sky, or of a light's intensity.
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
        vec4 colourAndRadius = fyrox_lightsBlock.lightsColorRadius[light];
        vec3 axis = normalize(fyrox_lightsBlock.lightsDirection[light]);
        context.lightColor = S_SRGBToLinear(colourAndRadius).rgb;
        context.fragmentToLight = axis;
        // A directional light has an endless radius. `cone` holds the cosines of a spot light's
        // inner and outer half angles, and those are -1 for a point light.
        if (colourAndRadius.w < 1e30) {
            vec3 toLight = fyrox_lightsBlock.lightsPosition[light] - worldPosition;
            vec2 cone = fyrox_lightsBlock.lightsParameters[light];
            context.fragmentToLight = normalize(toLight);
            context.lightColor *= S_LightDistanceAttenuation(length(toLight), colourAndRadius.w);
            context.lightColor *= cone.y > -0.999 ? smoothstep(cone.y, cone.x, dot(axis, context.fragmentToLight)) : 1.0;
        }
        sum += S_PBR_CalculateLight(context);
    }
    return sum;
}

void main() {
    vec4 base = baseColour(bothUvs);
    Surface surface = readSurface(bothUvs, base);
    if (base.a < (properties.blend ? 0.01 : properties.alphaCutoff)) {
        discard;
    }
    outColor = vec4(properties.unlit ? surface.albedo : lit(surface), properties.blend ? base.a : 1.0);
}
