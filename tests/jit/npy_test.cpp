// The .npy reader on bytes that NumPy would never write. test_run.py has those that it does.
#include <gtest/gtest.h>

#include <random>
#include <string>

#include "driver/npy/array.h"

namespace polyc::npy {
namespace {

std::string file_of(const std::string& descr, const std::string& shape, const std::string& data) {
  const std::string header = "{'descr': " + descr + ", 'fortran_order': True, 'shape': " + shape + "}";
  std::string file("\x93NUMPY\2\0", 8);
  for (int i = 0; i < 4; ++i) file += static_cast<char>(header.size() >> 8 * i);
  return file + header + data;
}

TEST(Npy, ReadsPython2AndNestedSubarrays) {
  const Array array = read(file_of(R"([(u'caf\xe9', ('>u2', (2L,)), (1,))])", "(1L,)", "abcd"));
  EXPECT_EQ(to_string(array.dtype), "[('café', uint16, (1, 2))]");
  EXPECT_EQ(array.bytes, "badc");
}

TEST(Npy, RefusesSizesThatWrapAround) {
  EXPECT_THROW(read(file_of("'<f4'", "(4611686018427387905,)", "1234")), FormatError);
  EXPECT_THROW(read(file_of("'<f4'", "(4294967296, 4294967296)", "")), FormatError);
  EXPECT_THROW(read(file_of("[('a', '>u8', (2305843009213693953,))]", "()", "12345678")), FormatError);
  EXPECT_THROW(read(file_of("'<f4'", "(-1,)", "")), FormatError);
  EXPECT_THROW(read(file_of(std::string(100000, '['), "()", "")), FormatError);
}

TEST(Npy, SpendsNothingOnHugeShapesOfNoSize) {
  EXPECT_EQ(read(file_of("'>f4'", "(1000000000000000, 0)", "")).bytes, "");
  EXPECT_EQ(read(file_of("[('a', '>f4', (0,))]", "(100000000, 100000000)", "")).bytes, "");
  EXPECT_EQ(read(file_of("[('a', [('b', '>f4', (0,))], (1000000000000000,)), ('c', '>u2')]", "()", "ab")).bytes, "ba");
}

TEST(Npy, WritesWhatTheOldestVersionCannotHold) {
  for (const std::string& name : {std::string("größe"), std::string(70000, 'x'), std::string("a'\\\n")}) {
    const Array array = {{'V', 4, true, {{name, 2, {'u', 1}}}}, {1}, "abcd"};
    const Array again = read(write(array));
    EXPECT_EQ(again.dtype.fields.at(0).name, name);
    EXPECT_EQ(again.dtype.fields.at(0).offset, 2);
    EXPECT_EQ(again.bytes, "abcd");
  }
}

TEST(Npy, ReadsOrRefusesEveryMutant) {
  const std::string seed =
      file_of("[('a', '>i2', (2,)), ('', '|V2'), (('t', 'b'), [('c', '>f2')])]", "(2, 3)", std::string(48, 'x'));
  const std::string alphabet = "0123456789()[],'\\ <>|VUO\xff";
  std::mt19937 random(1);
  int accepted = 0;
  for (int i = 0; i < 5000; ++i) {
    std::string file = seed;
    for (int edit = 0; edit <= i % 3; ++edit) file[random() % file.size()] = alphabet[random() % alphabet.size()];
    if (i % 10 == 0) file.resize(random() % file.size());
    try {
      const Array array = read(file);
      EXPECT_EQ(array.bytes.size(), count_of(array.shape) * array.dtype.size);
      ++accepted;
    } catch (const FormatError&) {
      continue;
    }
  }
  EXPECT_GT(accepted, 100);
  EXPECT_LT(accepted, 4000);
}

}  // namespace
}  // namespace polyc::npy
