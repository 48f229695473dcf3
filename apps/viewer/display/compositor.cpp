#include "apps/viewer/display/compositor.h"

#include <algorithm>

namespace trine::viewer {
namespace {

constexpr std::uint32_t vertex_code[] = {
#include "compositor.vert.inc"
};
constexpr std::uint32_t fragment_code[] = {
#include "compositor.frag.inc"
};

struct Shader : Owned<VkShaderModule, &vkDestroyShaderModule> {
    Shader(const Gpu& gpu, std::span<const std::uint32_t> code) : Owned(gpu.handle()) {
        const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size_bytes(),
                                            code.data()};
        gpu.check(vkCreateShaderModule(gpu.handle(), &info, nullptr, slot()));
    }

    [[nodiscard]] VkPipelineShaderStageCreateInfo as(VkShaderStageFlagBits renderer) const {
        return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, renderer, get(), "main"};
    }
};

VkRect2D clipped(const ImVec4& box, VkOffset2D corner, VkExtent2D size) {
    const auto within = [](float at, int first, std::uint32_t count) {
        return int(std::clamp(at - float(first), 0.0f, float(count)));
    };
    const int left = within(box.x, corner.x, size.width), top = within(box.y, corner.y, size.height);
    return {{left, top},
            {std::uint32_t(std::max(within(box.z, corner.x, size.width) - left, 0)),
             std::uint32_t(std::max(within(box.w, corner.y, size.height) - top, 0))}};
}

}  // namespace

Compositor::Compositor(Gpu& gpu, VkFormat format)
    : gpu_(gpu), format_(format), pass_(gpu.handle()), layout_(gpu.handle()), pipeline_(gpu.handle()) {
    VkDescriptorSetLayout textures = gpu.texture_layout();
    const VkPushConstantRange target{VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(ImVec4)};
    const VkPipelineLayoutCreateInfo layout{
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &textures, 1, &target};
    gpu.check(vkCreatePipelineLayout(gpu.handle(), &layout, nullptr, layout_.slot()));
    create_pass();
    create_pipeline();
}

void Compositor::create_pass() {
    constexpr VkImageLayout drawn = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    const VkAttachmentDescription attachment{.format = format_,
                                             .samples = VK_SAMPLE_COUNT_1_BIT,
                                             .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                             .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
                                             .initialLayout = drawn,
                                             .finalLayout = drawn};
    const VkAttachmentReference colour{0, drawn};
    const VkSubpassDescription subpass{.colorAttachmentCount = 1, .pColorAttachments = &colour};
    const VkRenderPassCreateInfo pass{
        VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 1, &attachment, 1, &subpass};
    gpu_.check(vkCreateRenderPass(gpu_.handle(), &pass, nullptr, pass_.slot()));
}

void Compositor::create_pipeline() {
    const Shader vertex(gpu_, vertex_code), fragment(gpu_, fragment_code);
    const std::array stages{vertex.as(VK_SHADER_STAGE_VERTEX_BIT), fragment.as(VK_SHADER_STAGE_FRAGMENT_BIT)};
    const VkVertexInputBindingDescription binding{0, sizeof(ImDrawVert), VK_VERTEX_INPUT_RATE_VERTEX};
    const std::array<VkVertexInputAttributeDescription, 3> attributes{
        {{0, 0, VK_FORMAT_R32G32_SFLOAT, offsetof(ImDrawVert, pos)},
         {1, 0, VK_FORMAT_R32G32_SFLOAT, offsetof(ImDrawVert, uv)},
         {2, 0, VK_FORMAT_R8G8B8A8_UNORM, offsetof(ImDrawVert, col)}}};
    const VkPipelineVertexInputStateCreateInfo input{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                                                     nullptr,
                                                     0,
                                                     1,
                                                     &binding,
                                                     attributes.size(),
                                                     attributes.data()};
    const VkPipelineInputAssemblyStateCreateInfo triangles{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkPipelineViewportStateCreateInfo viewport{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineColorBlendAttachmentState over{
        .blendEnable = VK_TRUE,
        .srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA,
        .dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
        .colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT | VK_COLOR_COMPONENT_B_BIT};
    const VkPipelineColorBlendStateCreateInfo blend{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1, .pAttachments = &over};
    const std::array varying{VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    const VkPipelineDynamicStateCreateInfo dynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0,
                                                   varying.size(), varying.data()};
    const VkGraphicsPipelineCreateInfo pipeline{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                                .stageCount = stages.size(),
                                                .pStages = stages.data(),
                                                .pVertexInputState = &input,
                                                .pInputAssemblyState = &triangles,
                                                .pViewportState = &viewport,
                                                .pRasterizationState = &raster,
                                                .pMultisampleState = &samples,
                                                .pColorBlendState = &blend,
                                                .pDynamicState = &dynamic,
                                                .layout = layout_.get(),
                                                .renderPass = pass_.get()};
    gpu_.check(vkCreateGraphicsPipelines(gpu_.handle(), VK_NULL_HANDLE, 1, &pipeline, nullptr, pipeline_.slot()));
}

Compositor::RenderTarget::RenderTarget(const Compositor& compositor, VkImage image, VkExtent2D size)
    : image_(image),
      size_(size),
      view_(compositor.gpu_, image, compositor.format_),
      framebuffer_(compositor.gpu_.handle()) {
    const VkFramebufferCreateInfo info{VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                       nullptr,
                                       0,
                                       compositor.pass_.get(),
                                       1,
                                       view_.slot(),
                                       size.width,
                                       size.height,
                                       1};
    compositor.gpu_.check(vkCreateFramebuffer(compositor.gpu_.handle(), &info, nullptr, framebuffer_.slot()));
}

VkDeviceSize Compositor::upload(DrawLists lists) {
    std::size_t vertex_bytes = 0, bytes = sizeof(ImDrawVert);  // a buffer may not be empty
    for (const ImDrawList* list : lists) {
        vertex_bytes += list->VtxBuffer.size_in_bytes();
        bytes += list->VtxBuffer.size_in_bytes() + list->IdxBuffer.size_in_bytes();
    }
    if (!geometry_ || geometry_->bytes().size() < bytes) geometry_.emplace(gpu_, 2 * bytes);
    std::byte *vertices = geometry_->bytes().data(), *indices = vertices + vertex_bytes;
    for (const ImDrawList* list : lists) {
        vertices =
            std::ranges::copy(std::as_bytes(std::span(list->VtxBuffer.Data, list->VtxBuffer.Size)), vertices).out;
        indices = std::ranges::copy(std::as_bytes(std::span(list->IdxBuffer.Data, list->IdxBuffer.Size)), indices).out;
    }
    return vertex_bytes;
}

void Compositor::record(VkCommandBuffer commands, DrawLists lists, const RenderTarget& target, VkOffset2D corner,
                        VkImageLayout then) {
    const VkDeviceSize first_vertex_byte = 0, first_index_byte = upload(lists);
    const ImVec4 push_constants(float(corner.x), float(corner.y), float(target.size_.width),
                                float(target.size_.height));
    const VkViewport viewport{0, 0, push_constants.z, push_constants.w, 0, 1};
    const VkClearValue black{.color = {{0, 0, 0, 1}}};
    const VkRenderPassBeginInfo pass{VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                     nullptr,
                                     pass_.get(),
                                     target.framebuffer_.get(),
                                     {{}, target.size_},
                                     1,
                                     &black};
    VkBuffer geometry = geometry_->handle();

    change_layout(commands, target.image_, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
    vkCmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_.get());
    vkCmdSetViewport(commands, 0, 1, &viewport);
    vkCmdPushConstants(commands, layout_.get(), VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof push_constants, &push_constants);
    vkCmdBindVertexBuffers(commands, 0, 1, &geometry, &first_vertex_byte);
    vkCmdBindIndexBuffer(commands, geometry, first_index_byte,
                         sizeof(ImDrawIdx) == 2 ? VK_INDEX_TYPE_UINT16 : VK_INDEX_TYPE_UINT32);
    int vertices = 0, indices = 0;
    for (const ImDrawList* list : lists) {
        for (const ImDrawCmd& command : list->CmdBuffer) {
            if (command.ElemCount == 0) continue;
            const VkRect2D scissor = clipped(command.ClipRect, corner, target.size_);
            auto* const texture = reinterpret_cast<VkDescriptorSet>(command.GetTexID());
            vkCmdSetScissor(commands, 0, 1, &scissor);
            vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout_.get(), 0, 1, &texture, 0,
                                    nullptr);
            vkCmdDrawIndexed(commands, command.ElemCount, 1, indices + command.IdxOffset,
                             vertices + int(command.VtxOffset), 0);
        }
        vertices += list->VtxBuffer.Size;
        indices += list->IdxBuffer.Size;
    }
    vkCmdEndRenderPass(commands);
    change_layout(commands, target.image_, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, then);
}

void Compositor::draw(DrawLists lists, const RenderTarget& target, VkSemaphore after) {
    gpu_.run([&](VkCommandBuffer commands) { record(commands, lists, target, {}, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR); },
             after);
}

engine::Pixels Compositor::capture(DrawLists lists, VkRect2D part) {
    const std::size_t count = std::size_t(part.extent.width) * part.extent.height;
    const Image image(gpu_, part.extent, format_,
                      VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
    const RenderTarget target(*this, image.handle(), part.extent);
    const HostBuffer copy(gpu_, 4 * count);
    gpu_.run([&](VkCommandBuffer commands) {
        const VkBufferImageCopy all = whole_copy(part.extent);
        record(commands, lists, target, part.offset, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
        vkCmdCopyImageToBuffer(commands, image.handle(), VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, copy.handle(), 1, &all);
    });

    engine::Pixels pixels{int(part.extent.width), int(part.extent.height), 3, std::vector<std::uint8_t>(3 * count)};
    const auto* from = reinterpret_cast<const std::uint8_t*>(copy.bytes().data());
    const int red = format_ == VK_FORMAT_B8G8R8A8_UNORM ? 2 : 0;
    for (std::uint8_t *to = pixels.bytes.data(), *end = to + 3 * count; to < end; to += 3, from += 4) {
        to[0] = from[red];
        to[1] = from[1];
        to[2] = from[2 - red];
    }
    return pixels;
}

}  // namespace trine::viewer
