#include "splatting/formats/pickle.h"

#include <deque>

namespace trine::splatting {
namespace {

constexpr std::string_view dictionary_class = "collections.OrderedDict", storage_class = "torch.FloatStorage",
                           tensor_maker = "torch._utils._rebuild_tensor_v2";
constexpr std::size_t longest_pickle = 1 << 22, max_dimensions = 16;

/// As Python's pickletools names them.
enum class Opcode : std::uint8_t {
    mark = '(',
    stop = '.',
    binint = 'J',
    binint1 = 'K',
    binint2 = 'M',
    none = 'N',
    binpersid = 'Q',
    reduce = 'R',
    binunicode = 'X',
    build = 'b',
    global = 'c',
    binget = 'h',
    long_binget = 'j',
    binput = 'q',
    long_binput = 'r',
    setitem = 's',
    tuple = 't',
    setitems = 'u',
    empty_dict = '}',
    empty_tuple = ')',
    proto = 0x80,
    tuple1 = 0x85,
    tuple2 = 0x86,
    tuple3 = 0x87,
    newtrue = 0x88,
    newfalse = 0x89,
    short_binunicode = 0x8c,
    stack_global = 0x93,
    memoize = 0x94,
    frame = 0x95,
};

struct Value {
    enum class Kind { number, text, global, tuple, dictionary, storage, tensor };

    Kind kind = Kind::number;
    std::int64_t number = 0;
    std::string_view text;
    std::vector<Value*> items;  ///< a dictionary's keys and values take turns; a tensor has its maker's arguments
};

using Kind = Value::Kind;

InputError not_tensors() { return input_error("damaged, or not a dictionary of tensors, as state_dict() gives"); }

const Value& item(const Value& list, std::size_t index, Kind kind) {
    if (index >= list.items.size() || list.items[index]->kind != kind) throw not_tensors();
    return *list.items[index];
}

std::size_t size_at(const Value& list, std::size_t index) {
    if (item(list, index, Kind::number).number < 0) throw not_tensors();
    return std::size_t(list.items[index]->number);
}

std::vector<std::size_t> sizes_in(const Value& list) {
    if (list.items.size() > max_dimensions) throw not_tensors();
    std::vector<std::size_t> sizes(list.items.size());
    for (std::size_t i = 0; i < sizes.size(); ++i) sizes[i] = size_at(list, i);
    return sizes;
}

class Machine {
public:
    explicit Machine(ByteView program) : program_(program) {}

    const Value& run() {
        for (auto opcode = Opcode(take(1)[0]); opcode != Opcode::stop; opcode = Opcode(take(1)[0])) execute(opcode);
        return *pop();
    }

private:
    void execute(Opcode opcode) {
        switch (opcode) {
            case Opcode::proto: take(1); break;
            case Opcode::frame: take(sizeof(std::uint64_t)); break;
            case Opcode::mark: marks_.push_back(stack_.size()); break;
            case Opcode::none:
            case Opcode::newfalse:
            case Opcode::newtrue: push({}); break;
            case Opcode::binint1: push({.number = number<std::uint8_t>()}); break;
            case Opcode::binint2: push({.number = number<std::uint16_t>()}); break;
            case Opcode::binint: push({.number = number<std::int32_t>()}); break;
            case Opcode::short_binunicode: push({Kind::text, 0, as_text(take(number<std::uint8_t>()))}); break;
            case Opcode::binunicode: push({Kind::text, 0, as_text(take(number<std::uint32_t>()))}); break;
            case Opcode::empty_dict: push({Kind::dictionary}); break;
            case Opcode::empty_tuple: push(tuple(0)); break;
            case Opcode::tuple1: push(tuple(1)); break;
            case Opcode::tuple2: push(tuple(2)); break;
            case Opcode::tuple3: push(tuple(3)); break;
            case Opcode::tuple: push(tuple(since_mark())); break;
            case Opcode::setitem: set_items(tuple(2)); break;
            case Opcode::setitems: set_items(tuple(since_mark())); break;
            case Opcode::binput: memo_[number<std::uint8_t>()] = top(); break;
            case Opcode::long_binput: memo_[number<std::uint32_t>()] = top(); break;
            case Opcode::memoize: memo_.emplace(memo_.size(), top()); break;
            case Opcode::binget: recall(number<std::uint8_t>()); break;
            case Opcode::long_binget: recall(number<std::uint32_t>()); break;
            case Opcode::global: push_global(two_lines()); break;
            case Opcode::stack_global: push_global(two_texts()); break;
            case Opcode::binpersid: push({Kind::storage, 0, item(*pop(), 2, Kind::text).text}); break;
            case Opcode::reduce: call(tuple(2)); break;
            case Opcode::build: pop(); break;  // the modules' versions
            default:
                throw input_error("its pickle has the opcode {:#04x}, which no dictionary of tensors needs",
                                  int(opcode));
        }
    }

    ByteView take(std::size_t size) {
        const ByteView taken = slice(program_, next_, size, "its pickle");
        next_ += size;
        return taken;
    }

    template <class T>
    T number() {
        return load<T>(take(sizeof(T)).data());
    }

    std::string two_lines() {
        const auto line = [&] {
            const std::string_view text = as_text(take(as_text(program_.subspan(next_)).find('\n')));
            take(1);
            return std::string(text);
        };
        const std::string module = line();
        return module + '.' + line();
    }

    std::string two_texts() {
        const Value both = tuple(2);
        return fmt::format("{}.{}", item(both, 0, Kind::text).text, item(both, 1, Kind::text).text);
    }

    void push(Value value) { stack_.push_back(&values_.emplace_back(std::move(value))); }

    [[nodiscard]] Value* top() const {
        if (stack_.empty()) throw not_tensors();
        return stack_.back();
    }

    Value* pop() { return tuple(1).items[0]; }

    Value tuple(std::size_t size) {
        if (size > stack_.size()) throw not_tensors();
        Value taken{.kind = Kind::tuple, .items = {stack_.end() - std::ptrdiff_t(size), stack_.end()}};
        stack_.resize(stack_.size() - size);
        return taken;
    }

    std::size_t since_mark() {
        if (marks_.empty() || marks_.back() > stack_.size()) throw not_tensors();
        const std::size_t size = stack_.size() - marks_.back();
        marks_.pop_back();
        return size;
    }

    void set_items(const Value& pairs) {
        if (top()->kind != Kind::dictionary || pairs.items.size() % 2 != 0) throw not_tensors();
        std::ranges::copy(pairs.items, back_inserter(top()->items));
    }

    void recall(std::size_t key) {
        if (!memo_.contains(key)) throw not_tensors();
        stack_.push_back(memo_[key]);
    }

    void push_global(const std::string& name) {
        constexpr std::size_t longest_shown = 100;
        for (const std::string_view known : {dictionary_class, storage_class, tensor_maker}) {
            if (name == known) return push({Kind::global, 0, known});
        }
        std::string shown = name.substr(0, longest_shown);
        std::ranges::replace_if(
            shown, [](unsigned char c) { return std::isprint(c) == 0; }, '?');
        throw input_error(
            "its pickle names the global '{}'. Trine executes nothing, and reads only dictionaries of float32 tensors",
            shown);
    }

    void call(const Value& both) {
        constexpr std::size_t layout_arguments = 4;
        const std::string_view callee = item(both, 0, Kind::global).text;
        const std::vector<Value*>& arguments = item(both, 1, Kind::tuple).items;
        if (callee == dictionary_class && arguments.empty()) return push({Kind::dictionary});
        if (callee != tensor_maker || arguments.size() < layout_arguments) throw not_tensors();
        push({.kind = Kind::tensor, .items = {arguments.begin(), arguments.begin() + layout_arguments}});
    }

    ByteView program_;
    std::size_t next_ = 0;
    std::deque<Value> values_;  // owns them all, so nesting and cycles cost no recursion
    std::vector<Value*> stack_;
    std::vector<std::size_t> marks_;
    std::map<std::size_t, Value*> memo_;
};

}  // namespace

std::map<std::string, TensorLayout> unpickle_tensors(ByteView pickle) {
    constexpr std::size_t longest_name = 256;
    if (pickle.size() > longest_pickle) throw input_error("its pickle is longer than {} bytes", longest_pickle);
    Machine machine(pickle);
    const Value& all = machine.run();
    if (all.kind != Kind::dictionary) throw not_tensors();

    std::map<std::string, TensorLayout> tensors;
    for (std::size_t i = 0; i < all.items.size(); i += 2) {
        const Value& tensor = item(all, i + 1, Kind::tensor);
        const std::string_view name = item(all, i, Kind::text).text, storage = item(tensor, 0, Kind::storage).text;
        if (std::max(name.size(), storage.size()) > longest_name) throw not_tensors();
        const TensorLayout layout{std::string(storage), size_at(tensor, 1), sizes_in(item(tensor, 2, Kind::tuple)),
                                  sizes_in(item(tensor, 3, Kind::tuple))};
        if (layout.shape.size() != layout.strides.size()) throw not_tensors();
        tensors[std::string(name)] = layout;
    }
    return tensors;
}

}  // namespace trine::splatting
