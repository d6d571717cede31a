#include "stack/image/unpack.h"

#include "base/error.h"
#include "stack/image/images.h"
#include "stack/image/reference.h"

namespace shakedown::stack {

UnpackedImage unpack_image(const std::string& image, const PrepareOptions& options) {
  // There may be no suite, and so no home for the log.
  PrepareOptions own = options;
  own.home = options.cache;
  const auto builder = std::make_shared<Builder>(image, ".", own);
  try {
    Images images(*builder, "", image);
    const std::string pinned = images.pin(image);
    const ImageContents& contents = images.open(pinned);
    return {pinned, contents.root, contents.info.env, builder};
  } catch (const BuildError& error) {
    const std::string message = fmt::format("cannot read the image {}: {}", image, error.what());
    if (error.failure().cause == Cause::build_failure || says_no_such_image(error.what()) || !names_a_registry(image)) {
      throw InputError(message);
    }
    throw SystemError(message);
  }
}

}  // namespace shakedown::stack
