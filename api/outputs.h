#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "support/files.h"

// The names of a job's files are checked before its long work, not after.
namespace ketseal {

// Such as "runs/a.oplog" from "runs/a". Throws a usage error if `base` ends in no file name.
std::filesystem::path with_suffix(const std::filesystem::path& base, std::string_view suffix);

// Whether the two name one file, which need not exist yet.
bool same_file(const std::filesystem::path& a, const std::filesystem::path& b);

// Throws unless write_files() could write all the outputs and none of them is one of the inputs. An output
// whose content is not known yet has no `write`.
void check_outputs(const std::vector<OutputFile>& outputs, const std::vector<std::filesystem::path>& inputs,
                   Overwrite overwrite);

// Whoever made `folder` may have laid links and pipes in it. Throws a file error if `output` leads through a
// link there, or to anything there but a plain file.
void check_not_diverted(const std::filesystem::path& output, const std::filesystem::path& folder);

}  // namespace ketseal
