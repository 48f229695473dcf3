#include "apps/viewer/display/swapchain.h"

#include <algorithm>

namespace trine::viewer {
namespace {

constexpr std::uint64_t longest_wait = 200'000'000;  // ns; a hidden window may never give an image

/// Pictures are already sRGB-encoded, so the format must not encode them again.
VkSurfaceFormatKHR choose_format(const Gpu& gpu, VkSurfaceKHR surface) {
    for (const auto offered :
         vulkan::enumerate<VkSurfaceFormatKHR>(vkGetPhysicalDeviceSurfaceFormatsKHR, gpu.physical(), surface)) {
        const bool is_plain = offered.format == VK_FORMAT_B8G8R8A8_UNORM || offered.format == VK_FORMAT_R8G8B8A8_UNORM;
        if (is_plain && offered.colorSpace == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR) return offered;
    }
    throw make_error("{} offers this display no format with 8 bits to a colour", gpu.info().name);
}

}  // namespace

Swapchain::Swapchain(Gpu& gpu, VkSurfaceKHR surface, VkExtent2D size)
    : gpu_(gpu),
      surface_(surface),
      format_(choose_format(gpu, surface)),
      compositor_(gpu, format_.format),
      acquired_(gpu.handle()) {
    const VkSemaphoreCreateInfo semaphore{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    gpu.check(vkCreateSemaphore(gpu.handle(), &semaphore, nullptr, acquired_.slot()));
    remake(size);
}

Swapchain::~Swapchain() { vkQueueWaitIdle(gpu_.queue()); }

bool Swapchain::remake(VkExtent2D size) {
    VkSurfaceCapabilitiesKHR can{};
    gpu_.check(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu_.physical(), surface_, &can));
    const VkExtent2D extent{std::clamp(size.width, can.minImageExtent.width, can.maxImageExtent.width),
                            std::clamp(size.height, can.minImageExtent.height, can.maxImageExtent.height)};
    if (extent.width == 0 || extent.height == 0) return false;

    const VkSwapchainCreateInfoKHR info{
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = surface_,
        .minImageCount = can.minImageCount,
        .imageFormat = format_.format,
        .imageColorSpace = format_.colorSpace,
        .imageExtent = extent,
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
        .preTransform = can.currentTransform,
        .compositeAlpha = VkCompositeAlphaFlagBitsKHR(1U << std::countr_zero(can.supportedCompositeAlpha)),
        .presentMode = VK_PRESENT_MODE_FIFO_KHR,
        .clipped = VK_TRUE,
        .oldSwapchain = chain_ ? chain_->get() : VK_NULL_HANDLE};
    auto chain = std::make_unique<Chain>(gpu_.handle());
    gpu_.check(vkQueueWaitIdle(gpu_.queue()));
    gpu_.check(vkCreateSwapchainKHR(gpu_.handle(), &info, nullptr, chain->slot()));
    targets_.clear();
    chain_ = std::move(chain);
    for (VkImage image : vulkan::enumerate<VkImage>(vkGetSwapchainImagesKHR, gpu_.handle(), chain_->get()))
        targets_.emplace_back(compositor_, image, extent);
    size_ = size;
    return true;
}

bool Swapchain::present(DrawLists lists, VkExtent2D size) {
    if (size.width == 0 || size.height == 0 || (size != size_ && !remake(size))) return false;
    std::uint32_t index = 0;
    VkResult result =
        vkAcquireNextImageKHR(gpu_.handle(), chain_->get(), longest_wait, acquired_.get(), VK_NULL_HANDLE, &index);
    if (result == VK_TIMEOUT) return false;
    if (result == VK_SUCCESS || result == VK_SUBOPTIMAL_KHR) {
        compositor_.draw(lists, targets_[index], acquired_.get());
        const VkPresentInfoKHR info{VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, nullptr, 0, nullptr, 1, chain_->slot(), &index};
        result = vkQueuePresentKHR(gpu_.queue(), &info);
    }
    if (result == VK_ERROR_OUT_OF_DATE_KHR || result == VK_SUBOPTIMAL_KHR) {
        size_ = {};
        return false;
    }
    gpu_.check(result);
    return true;
}

std::unique_ptr<Screen> Screen::open(VkSurfaceKHR surface, VkExtent2D size, const Uuid& preferred) {
    std::string causes;
    for (const Gpu::Choice& choice : Gpu::choices(surface, preferred)) {
        try {
            return std::make_unique<Screen>(choice, surface, size);
        } catch (const Error& cause) {
            causes += fmt::format(" {}.", cause.what());
        }
    }
    throw make_error(
        "no Vulkan device can draw on this display.{} The package mesa-vulkan-drivers has one that draws on any; "
        "`trine render` needs none",
        causes);
}

}  // namespace trine::viewer
