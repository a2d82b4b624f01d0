#[test]
fn tools_json_is_current() {
    mpp_sdk::testing::assert_tools_json(crate::TOOLS);
}
