#include "hmppc/Report/Report.h"

#include <llvm/Support/JSON.h>

namespace hmppc::report {

namespace json = llvm::json;

bool fromJSON(const json::Value &value, Event &event, json::Path path) {
  json::ObjectMapper fields(value, path);
  if (!fields || !fields.map("name", event.name) || !fields.map("cat", event.category) ||
      !fields.map("ts", event.start) || !fields.map("dur", event.duration))
    return false;
  const json::Value *details = value.getAsObject()->get("args");
  if (!details)
    return true;
  json::ObjectMapper more(*details, path.field("args"));
  return more && more.mapOptional("device", event.device) && more.mapOptional("file", event.file) &&
         more.mapOptional("card", event.card) && more.mapOptional("bytes", event.bytes) &&
         more.mapOptional("arguments", event.arguments);
}

bool fromJSON(const json::Value &value, Ceilings &ceilings, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("device", ceilings.device) && fields.map("card", ceilings.card) &&
         fields.map("name", ceilings.name) && fields.map("bytes", ceilings.bytes) &&
         fields.map("fp32", ceilings.singleOperations) &&
         fields.map("fp64", ceilings.doubleOperations);
}

bool fromJSON(const json::Value &value, Profile &profile, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("traceEvents", profile.events) &&
         fields.mapOptional("ceilings", profile.cards);
}

std::optional<Profile> parseProfile(const std::string &path, llvm::StringRef text,
                                    Diagnostics &diagnostics) {
  text.consume_front("\xEF\xBB\xBF");
  // A region is named after its file, whose name may be any bytes.
  const std::string valid = json::isUTF8(text) ? text.str() : json::fixUTF8(text);
  llvm::Expected<Profile> profile = json::parse<Profile>(valid, "the profile");
  if (!profile) {
    diagnostics.error({std::make_shared<const std::string>(path)},
                      "this is not what HMPP_PROFILE writes: " + toString(profile.takeError()));
    return std::nullopt;
  }
  std::ranges::sort(profile->events, {}, &Event::start);
  return std::move(*profile);
}

} // namespace hmppc::report
